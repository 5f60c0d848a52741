// The recording's file. It is mapped into memory, so the system has each byte as soon as it is
// stored, and keeps it however the process ends. C++98.

#ifndef CCSCHED_RECORDING_FILE_HPP
#define CCSCHED_RECORDING_FILE_HPP

#include "system_file.hpp"
#include "writer.hpp"

namespace ccsched_recording {

// Until it is opened, the text stays in memory.
class File : public Sheet {
public:
    File() : is_open_(false), size_(0), view_(NULL), view_start_(0) {}

    // The recording of a crash must survive the next start, so play.txt is followed by play-2.txt.
    void open(const std::string &wanted) {
        size_t dot = wanted.find_last_of("./\\");
        if (dot == std::string::npos || wanted[dot] != '.') dot = wanted.size();
        path = wanted;
        SystemFile::Claim claim = file_.claim(path.c_str());
        for (uint32_t number = 2; claim == SystemFile::Taken; ++number) {
            path = wanted.substr(0, dot) + '-' + spell_number(number) + wanted.substr(dot);
            claim = file_.claim(path.c_str());
        }
        is_open_ = true;
        if (claim == SystemFile::Failed || !append(text)) error = SystemFile::last_error();
        std::string().swap(text);
    }

    char *at(uint64_t offset, size_t size) {
        if (!is_open_) return Sheet::at(offset, size);
        if ((!view_ || offset + size > size_) && !grow(offset, size)) return NULL;
        return view_ + (offset - view_start_);
    }

    // Only Emscripten needs this, where a mapping is a copy.
    void flush() {
#ifdef __EMSCRIPTEN__
        if (view_) msync(view_, static_cast<size_t>(size_ - view_start_), MS_SYNC);
#endif
    }

    // Cuts off the blanks after the first `size` bytes.
    void close(uint64_t size) {
        unmap();
        file_.close(size);
    }

    bool is_open() const { return is_open_; }

    std::string path;
    // Why the file cannot be written, or empty.
    std::string error;

private:
    bool append(const std::string &bytes) {
        size_ += bytes.size();
        return file_.append(bytes.data(), bytes.size());
    }

    void unmap() {
        if (view_) file_.unmap(view_, static_cast<size_t>(size_ - view_start_));
        view_ = NULL;
    }

    // The blanks are really written, so that a full disk is an error here and no crash later.
    bool grow(uint64_t offset, size_t size) {
        const size_t step = 4096;
        const uint64_t view_alignment = 65536;
        if (!error.empty()) return false;
        unmap();
        view_start_ = offset - offset % view_alignment;
        if (append(std::string(size + step, ' '))) {
            view_ = file_.map(view_start_, static_cast<size_t>(size_ - view_start_));
        }
        if (!view_) error = SystemFile::last_error();
        return view_ != NULL;
    }

    SystemFile file_;
    bool is_open_;
    uint64_t size_;
    // The file from `view_start_` to its end.
    char *view_;
    uint64_t view_start_;
};

} // namespace ccsched_recording

#endif
