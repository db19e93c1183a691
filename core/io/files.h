#pragma once

#include <QString>
#include <QStringList>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

class QSaveFile;

namespace motelens {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Gives a text file's contents as UTF-8, unzipped if need be, a piece at a time, while `take` returns true. Throws
/// InputError.
void readText(const std::string& path, std::size_t mostBytes, const std::function<bool(std::string_view)>& take);
std::string readText(const std::string& path, std::size_t mostBytes);

/// A path as written in a file, which is relative to that file's folder.
std::string resolvePath(const std::string& path, const std::string& writtenIn);

void makeFolder(const std::string& path);

/// A file that replaces the one at its path only when it is complete. Throws std::runtime_error.
class OutputFile {
public:
    explicit OutputFile(const std::string& path);
    ~OutputFile();

    void write(std::string_view bytes);
    /// Finds out whether there is room for it, before any of the files that belong with it is committed.
    void flush();
    void commit();

private:
    [[noreturn]] void fail() const;

    std::unique_ptr<QSaveFile> file_;
};

void writeFile(const std::string& path, std::string_view bytes);

} // namespace motelens
