// PQClean includes glibc's header, which embedded C libraries keep under another name.
#pragma once

#include <sys/features.h>
