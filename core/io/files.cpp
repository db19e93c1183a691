#include "io/files.h"

#include "model/error.h"

#include <QDir>
#include <QFileInfo>
#include <QSaveFile>
#include <QTextStream>

#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <cerrno>
#include <fmt/format.h>

namespace motelens {
namespace {

/// A gzipped file's contents.
class Unzipped final : public QIODevice {
public:
    explicit Unzipped(QFile& file) : file_(file) {
        constexpr std::streamsize bufferBytes = 1 << 16;
        stream_.push(boost::iostreams::gzip_decompressor(boost::iostreams::gzip::default_window_bits, bufferBytes),
                     bufferBytes);
        stream_.push(Source{&file, &packedBytesRead_}, bufferBytes);
        open(ReadOnly);
    }

    bool isSequential() const override { return true; }
    std::size_t packedBytesRead() const { return packedBytesRead_; }

private:
    struct Source : boost::iostreams::source {
        QFile* file;
        std::size_t* total;

        Source(QFile* from, std::size_t* counted) : file(from), total(counted) {}
        std::streamsize read(char* data, std::streamsize size) const {
            const qint64 got = file->read(data, size);
            *total += static_cast<std::size_t>(std::max<qint64>(got, 0));
            return got > 0 ? got : -1;
        }
    };

    qint64 readData(char* data, qint64 size) override {
        try {
            return stream_.sgetn(data, size);
        } catch (const std::ios_base::failure&) {
            throw InputError({file_.fileName().toStdString()}, "the gzipped file is damaged or cut short");
        }
    }
    qint64 writeData(const char*, qint64) override { return -1; }

    QFile& file_;
    std::size_t packedBytesRead_ = 0;
    boost::iostreams::filtering_istreambuf stream_;
};

} // namespace

void readText(const std::string& path, std::size_t mostBytes, const std::function<bool(std::string_view)>& take) {
    constexpr qint64 pieceLength = 1 << 16;
    // Real tables and XML shrink by less than this; a small file may shrink by any amount.
    constexpr std::size_t mostSwelling = 200;
    constexpr std::size_t smallBytes = 32 << 20;
    QFile file(qt(path));
    if (!file.open(QIODevice::ReadOnly))
        throw InputError({path}, "cannot be read: " + file.errorString().toStdString());
    std::optional<Unzipped> unzipped;
    QTextStream stream(file.peek(2) == "\x1f\x8b" ? static_cast<QIODevice*>(&unzipped.emplace(file)) : &file);
    std::size_t total = 0;
    for (QString piece = stream.read(pieceLength); !piece.isEmpty(); piece = stream.read(pieceLength)) {
        if (piece.back().isHighSurrogate())
            piece += stream.read(1);
        const QByteArray bytes = piece.toUtf8();
        total += static_cast<std::size_t>(bytes.size());
        if (std::max(total, static_cast<std::size_t>(file.size())) > mostBytes)
            throw InputError({path}, fmt::format("the file is over the limit of {} MB", mostBytes >> 20));
        if (unzipped && total > smallBytes && total / mostSwelling > unzipped->packedBytesRead())
            throw InputError({path}, fmt::format("the file unpacks to over {} times its size; if that is meant, unpack "
                                                 "it first",
                                                 mostSwelling));
        if (!take({bytes.data(), static_cast<std::size_t>(bytes.size())}))
            return;
    }
}

std::string readText(const std::string& path, std::size_t mostBytes) {
    std::string text;
    readText(path, mostBytes, [&](std::string_view piece) {
        text += piece;
        return true;
    });
    return text;
}

std::string resolvePath(const std::string& path, const std::string& writtenIn) {
    return QDir::cleanPath(QFileInfo(qt(writtenIn)).dir().filePath(qt(path))).toStdString();
}

void makeFolder(const std::string& path) {
    if (!QDir().mkpath(qt(path)))
        throw std::runtime_error(path + ": cannot create this folder");
}

OutputFile::OutputFile(const std::string& path) : file_(std::make_unique<QSaveFile>(qt(path))) {
    // Committing would put a file in the place of a device or a pipe.
    if (const QFileInfo there(qt(path)); there.exists() && !there.isFile())
        throw std::runtime_error(path + ": cannot be written: it is not an ordinary file");
    if (!file_->open(QIODevice::WriteOnly))
        fail();
}

OutputFile::~OutputFile() = default;

void OutputFile::fail() const {
    // Qt gives no cause for a write that is cut short, as when a disk fills.
    const QString cause =
        errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? qt_error_string(errno) : file_->errorString();
    throw std::runtime_error((file_->fileName() + ": cannot be written: " + cause).toStdString());
}

void OutputFile::write(std::string_view bytes) {
    if (file_->write(bytes.data(), std::ssize(bytes)) != std::ssize(bytes))
        fail();
}

void OutputFile::flush() {
    if (!file_->flush())
        fail();
}

void OutputFile::commit() {
    flush();
    if (!file_->commit())
        fail();
}

void writeFile(const std::string& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

} // namespace motelens
