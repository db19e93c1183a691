#pragma once

#include "net/prefetch.h"

#include <memory>

namespace motelens {

/// Owns an object of some class derived from `Base`, and copies as that object would.
template <class Base>
class Polymorphic {
public:
    Polymorphic() = default;
    template <std::derived_from<Base> Derived>
    Polymorphic(Derived value)
        : object_(std::make_unique<Derived>(std::move(value))), copy_([](const Base& from) -> std::unique_ptr<Base> {
              return std::make_unique<Derived>(static_cast<const Derived&>(from));
          }),
          size_(sizeof(Derived)) {}
    Polymorphic(const Polymorphic& from)
        : object_(from ? from.copy_(*from) : nullptr), copy_(from.copy_), size_(from.size_) {}
    Polymorphic(Polymorphic&&) noexcept = default;
    Polymorphic& operator=(Polymorphic from) noexcept {
        object_ = std::move(from.object_);
        copy_ = from.copy_;
        size_ = from.size_;
        return *this;
    }

    explicit operator bool() const { return object_ != nullptr; }
    void prefetchObject() const { prefetch(object_.get(), size_); }
    Base* operator->() { return object_.get(); }
    const Base* operator->() const { return object_.get(); }
    Base& operator*() { return *object_; }
    const Base& operator*() const { return *object_; }

private:
    std::unique_ptr<Base> object_;
    std::unique_ptr<Base> (*copy_)(const Base&) = nullptr;
    std::size_t size_ = 0;
};

} // namespace motelens
