/* SPDX-License-Identifier: GPL-2.0-only */
/* Real captures, as text that a test can edit. */
#ifndef TEST_REPLAY_CAPTURES_H
#define TEST_REPLAY_CAPTURES_H

#include <filesystem>
#include <fstream>
#include <sstream>

#include <gtest/gtest.h>
#include <zstd.h>

namespace fs = std::filesystem;

inline const fs::path bundled = SCHEDLAB_SOURCE_DIR "/sim/replay/traces";
inline const fs::path shared = SCHEDLAB_SHARED_DIR "/traces";

inline std::string read_text(const fs::path &path)
{
	std::ostringstream file;

	file << std::ifstream(path).rdbuf();
	if (path.extension() != ".zst")
		return file.str();

	std::string packed = file.str(), text(16 << 20, '\0');
	size_t size = ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size());

	EXPECT_FALSE(ZSTD_isError(size)) << path;
	text.resize(ZSTD_isError(size) ? 0 : size);
	return text;
}

/* Returns the number of lines removed. */
inline double remove_lines(std::string &text, const char *first, const char *second = "")
{
	std::istringstream lines(text);
	double removed = 0;

	text.clear();
	for (std::string line; std::getline(lines, line);) {
		if (line.find(first) != line.npos && line.find(second) != line.npos)
			removed++;
		else
			text += line + '\n';
	}
	return removed;
}

#endif /* TEST_REPLAY_CAPTURES_H */
