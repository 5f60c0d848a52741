// Makes GNU's headers pass for those of Apple's and Microsoft's SDKs. See dropins.sh.

// glibc has another use for this macro of Apple's compiler.
#undef __nonnull

#include <bits/c++config.h>
#include <stddef.h>

// Otherwise <mutex> itself would need thread-local storage, which old iOS lacks.
#undef _GLIBCXX_HAVE_TLS

#ifdef _MSC_VER
extern "C" int _dupenv_s(char **value, size_t *length, const char *name);
#endif
