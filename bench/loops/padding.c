// SPDX-License-Identifier: GPL-2.0-only
/* Linked first, this moves all of a module's code by PADDING bytes. */
#define STRING(text)	#text
#define EXPANDED(macro) STRING(macro)

__asm__(".pushsection .text; .skip " EXPANDED(PADDING) "; .popsection");
