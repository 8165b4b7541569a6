#pragma once
#define JOIN(a, b) a ## b
#define SUM(first, ...) (first + max(__VA_ARGS__))
#define NAME(x) #x
#ifndef LEVEL
#define LEVEL (0x10 >> 2)
#endif
