// What several of the standard headers have in common.
#pragma once

typedef unsigned long size_t;

#define NULL ((void *)0)
