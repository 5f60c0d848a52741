// A file that can be mapped into memory, on Windows and elsewhere. C++98.

#ifndef CCSCHED_RECORDING_SYSTEM_FILE_HPP
#define CCSCHED_RECORDING_SYSTEM_FILE_HPP

#include "spelling.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace ccsched_recording {

class SystemFile {
public:
    enum Claim { Claimed, Taken, Failed };

    // Opens a file that is new or empty, and that no other process is about to record to.
    Claim claim(const char *path);
    bool append(const char *bytes, size_t size);
    // NULL on failure.
    char *map(uint64_t offset, size_t size);
    void unmap(char *view, size_t size);
    // Also cuts the file to `size`.
    void close(uint64_t size);

    // Why this thread's last call failed.
    static std::string last_error();

private:
#ifdef _WIN32
    HANDLE file_;
#else
    int file_;
#endif
};

#ifdef _WIN32

inline SystemFile::Claim SystemFile::claim(const char *path) {
    file_ = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, NULL, OPEN_ALWAYS,
                        FILE_ATTRIBUTE_NORMAL, NULL);
    if (file_ == INVALID_HANDLE_VALUE) {
        return GetLastError() == ERROR_SHARING_VIOLATION ? Taken : Failed;
    }
    LARGE_INTEGER size;
    if (!GetFileSizeEx(file_, &size)) return Failed;
    if (size.QuadPart == 0) return Claimed;
    CloseHandle(file_);
    return Taken;
}

inline bool SystemFile::append(const char *bytes, size_t size) {
    DWORD written = 0;
    return WriteFile(file_, bytes, static_cast<DWORD>(size), &written, NULL) && written == size;
}

inline char *SystemFile::map(uint64_t offset, size_t size) {
    const HANDLE mapping = CreateFileMappingA(file_, NULL, PAGE_READWRITE, 0, 0, NULL);
    if (!mapping) return NULL;
    void *view = MapViewOfFile(mapping, FILE_MAP_WRITE, static_cast<DWORD>(offset >> 32),
                               static_cast<DWORD>(offset), size);
    CloseHandle(mapping);
    return static_cast<char *>(view);
}

inline void SystemFile::unmap(char *view, size_t) { UnmapViewOfFile(view); }

inline void SystemFile::close(uint64_t size) {
    LARGE_INTEGER end;
    end.QuadPart = static_cast<LONGLONG>(size);
    if (SetFilePointerEx(file_, end, NULL, FILE_BEGIN)) SetEndOfFile(file_);
    CloseHandle(file_);
}

inline std::string SystemFile::last_error() {
    return "Windows error " + spell_number(GetLastError());
}

#else

inline SystemFile::Claim SystemFile::claim(const char *path) {
    file_ = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file_ < 0) return Failed;
    const bool is_locked = flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_locked && lseek(file_, 0, SEEK_END) <= 0) return Claimed;
    ::close(file_);
    return Taken;
}

inline bool SystemFile::append(const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file_, bytes + done, size - done);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) done += static_cast<size_t>(written);
    }
    return true;
}

inline char *SystemFile::map(uint64_t offset, size_t size) {
    void *view =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_, static_cast<off_t>(offset));
    return view == MAP_FAILED ? NULL : static_cast<char *>(view);
}

inline void SystemFile::unmap(char *view, size_t size) { munmap(view, size); }

inline void SystemFile::close(uint64_t size) {
    // Blanks that stay at the end do no harm.
    const int ignored = ftruncate(file_, static_cast<off_t>(size));
    (void)ignored;
    ::close(file_);
}

inline std::string SystemFile::last_error() { return strerror(errno); }

#endif

} // namespace ccsched_recording

#endif
