#pragma once

/* srcnn's folder in the user's cache, made if need be, for free(). NULL if there can be none. */
char *cache_folder(void);
