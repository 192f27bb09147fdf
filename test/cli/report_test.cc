// SPDX-License-Identifier: GPL-2.0-only
#include <string>

#include <gtest/gtest.h>
#include <report_table.h>
#include <report_text.h>

namespace {
std::string take(char *text)
{
	std::string copy = text;

	free(text);
	return copy;
}

TEST(Text, KeepsUtf8AndEscapesEveryOtherByte)
{
	EXPECT_EQ(take(report_utf8("caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x90\xa7\n")),
		  "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x90\xa7\n");
	EXPECT_EQ(take(report_utf8("caf\xe9")), R"(caf\xe9)");
	EXPECT_EQ(take(report_utf8("\xe2\x82")), R"(\xe2\x82)"); // cut short
	EXPECT_EQ(take(report_utf8("\xc0\x80")), R"(\xc0\x80)"); // overlong
	EXPECT_EQ(take(report_utf8("\xed\xa0\x80")), R"(\xed\xa0\x80)"); // a surrogate
	EXPECT_EQ(take(report_utf8("\xf4\x90\x80\x80")), R"(\xf4\x90\x80\x80)"); // past Unicode
}

TEST(Text, PrintableHasNoControls)
{
	EXPECT_EQ(take(report_printable("\033[2J\r\n\x7f\xc2\x9b\xc2\xa9")),
		  "\\x1b[2J\\x0d\\x0a\\x7f\\xc2\\x9b\xc2\xa9");
}

TEST(Text, GroupsDigits)
{
	EXPECT_EQ(take(report_grouped(0)), "0");
	EXPECT_EQ(take(report_grouped(999)), "999");
	EXPECT_EQ(take(report_grouped(1000)), "1,000");
	EXPECT_EQ(take(report_grouped(UINT64_MAX)), "18,446,744,073,709,551,615");
}

TEST(Table, AlignsByCharactersAndEndsNoLineInSpaces)
{
	report_table *table = report_table_new("lrl");
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	report_table_row(table, STYLE_BOLD);
	report_table_cell(table, "caf\xc3\xa9");
	report_table_count(table, 12345);
	report_table_cell(table, "x");
	report_table_note(table, "a note widens no column");
	report_table_row(table, STYLE_PLAIN);
	report_table_cell(table, "a");
	report_table_count(table, 7);
	report_table_cell(table, "%s", "");
	report_table_print(table, out);
	report_table_free(table);
	fclose(out);

	EXPECT_EQ(take(text), "caf\xc3\xa9  12,345  x\n"
			      "a note widens no column\n"
			      "a          7\n");
}
} // namespace
