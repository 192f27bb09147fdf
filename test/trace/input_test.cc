// SPDX-License-Identifier: GPL-2.0-only
/* Compression, pipes, limits and input that is not ftrace text. */
#include <csignal>
#include <thread>

#include <lzma.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "reading.h"

using namespace std::string_literals;

namespace {

std::string gzip(const std::string &text)
{
	std::string packed(compressBound(text.size()) + 32, '\0');
	z_stream stream = {};

	EXPECT_EQ(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY),
		  Z_OK);
	stream.next_in = reinterpret_cast<const Bytef *>(text.data());
	stream.avail_in = text.size();
	stream.next_out = reinterpret_cast<Bytef *>(packed.data());
	stream.avail_out = packed.size();
	EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
	packed.resize(stream.total_out);
	deflateEnd(&stream);
	return packed;
}

std::string zstd(const std::string &text)
{
	std::string packed(ZSTD_compressBound(text.size()), '\0');
	ZSTD_CCtx *context = ZSTD_createCCtx();

	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	packed.resize(
		ZSTD_compress2(context, packed.data(), packed.size(), text.data(), text.size()));
	ZSTD_freeCCtx(context);
	return packed;
}

std::string xz(const std::string &text)
{
	std::string packed(lzma_stream_buffer_bound(text.size()), '\0');
	size_t size = 0;

	EXPECT_EQ(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr,
					  reinterpret_cast<const uint8_t *>(text.data()),
					  text.size(), reinterpret_cast<uint8_t *>(packed.data()),
					  &size, packed.size()),
		  LZMA_OK);
	return packed.substr(0, size);
}

std::string zlib(const std::string &text)
{
	uLongf size = compressBound(text.size());
	std::string packed(size, '\0');

	EXPECT_EQ(compress(reinterpret_cast<Bytef *>(packed.data()), &size,
			   reinterpret_cast<const Bytef *>(text.data()), text.size()),
		  Z_OK);
	return packed.substr(0, size);
}

std::string plain(const std::string &text)
{
	return text;
}

std::string switches(int count)
{
	std::string text;

	for (int i = 0; i < count; i++)
		text += line(switch_to(std::to_string(100 + i)));
	return text;
}

/* Read "-" while a thread writes @data in pieces: once, or until the reader gives up. */
Reading read_pipe(const std::string &data, size_t piece, bool endless = false)
{
	int ends[2], saved_stdin = dup(STDIN_FILENO);

	signal(SIGPIPE, SIG_IGN);
	EXPECT_EQ(pipe(ends), 0);
	dup2(ends[0], STDIN_FILENO);
	close(ends[0]);
	std::thread writer([&] {
		for (size_t at = 0; at < data.size(); at = endless ? 0 : at + piece) {
			if (write(ends[1], &data[at], std::min(piece, data.size() - at)) < 0)
				break;
		}
		close(ends[1]);
	});
	Reading got(trace_open("-"));

	dup2(saved_stdin, STDIN_FILENO);
	close(saved_stdin);
	writer.join();
	return got;
}

TEST(Input, ReadsEachCompressionFromMemoryAndPipes)
{
	const std::string text = switches(3000);
	const Strings expected = read_text(text).fields;

	ASSERT_EQ(expected.size(), 3000U);
	ASSERT_EQ(expected.back(), "reed|7|120|blocked|moss|3099|120");
	for (auto pack : { plain, gzip, xz, zstd }) {
		std::string joined = pack(text.substr(0, 777)) + pack("") + pack(text.substr(777));

		for (const Reading &got : { read_text(pack(text)), read_text(joined),
					    read_pipe(joined, 3), read_pipe(joined, 100000) }) {
			EXPECT_EQ(got.error, "");
			EXPECT_EQ(got.fields, expected);
		}
	}
}

TEST(Input, AllowsPaddingAroundCompressedData)
{
	const std::string skippable_frame = "\x50\x2a\x4d\x18\x02\0\0\0ab"s;

	for (const std::string &data :
	     { gzip(switches(5)) + "\0\0\0"s, skippable_frame + zstd(switches(5)) }) {
		Reading got = read_text(data);

		EXPECT_EQ(join(got.error, got.events.size()), "|5");
	}
}

TEST(Input, ReportsTruncatedAndCorruptData)
{
	for (auto pack : { gzip, xz, zstd }) {
		const std::string name = pack == gzip ? "gzip" : (pack == xz ? "xz" : "zstd");
		const std::string corrupt = "t:0: cannot unpack the " + name + " data: ";
		std::string packed = pack(switches(20));

		for (size_t kept = 4; kept < packed.size(); kept++)
			ASSERT_EQ(read_text(packed.substr(0, kept)).error,
				  "t:0: the " + name + " data is truncated");
		EXPECT_EQ(read_text(packed + packed.substr(0, 1)).error,
			  "t:0: the " + name + " data is truncated");
		EXPECT_EQ(
			read_text(packed + "?" + packed.substr(1)).error.substr(0, corrupt.size()),
			corrupt);
		packed.back() ^= 1;
		EXPECT_EQ(read_text(packed).error.substr(0, corrupt.size()), corrupt);
	}
}

TEST(Input, CountsTheBytesAfterCompleteData)
{
	const std::string text = switches(5), words = "x: done in 2 s\n";

	for (const std::string &data :
	     { gzip(text) + words, xz(text) + words, zstd(text) + words,
	       "TRACE:\n" + zlib(text) + words, xz(gzip(text) + words) }) {
		Reading got = read_pipe(data, 3);

		EXPECT_EQ(join(got.error, got.events.size(), got.summary.trailing_bytes), "|5|15");
	}
}

TEST(Input, UnpacksLayersUpToALimit)
{
	std::string packed = xz(zstd(gzip(gzip(switches(5)))));

	EXPECT_EQ(read_text(packed).events.size(), 5U);
	EXPECT_EQ(read_text(zstd(packed)).error,
		  "t:0: compressed more often than the limit of 4 times");
}

TEST(Input, ReadsAtraceOutputPackedOrNot)
{
	const std::string preamble = "capturing trace... done\nTRACE:\n";

	for (const std::string &body : { switches(5), zlib(switches(5)) + "\n" }) {
		Reading got = read_pipe(preamble + body, 7);

		EXPECT_EQ(join(got.error, got.summary.format, got.events.size(),
			       got.summary.unreadable_lines),
			  "|atrace|5|0");
	}
}

TEST(Input, HandsJsonOnUnpacked)
{
	const std::string json = "\xef\xbb\xbf/* { */ // two\n{\n\t\"tasks\": {}\n}\n";
	const std::string packed = xz(json);
	trace_reader *reader = trace_open_memory("t", packed.data(), packed.size());
	std::string bytes(100, '\0');

	EXPECT_TRUE(trace_is_json(reader));
	bytes.resize(trace_read_bytes(reader, bytes.data(), bytes.size()));
	EXPECT_EQ(bytes, json);
	trace_close(reader);
	EXPECT_EQ(read_text("{\"a\":1}-7 [001] 1.5: " + switch_to("9") + "\n").events.size(), 1U);
}

TEST(Input, RefusesAZstdWindowThatWouldTakeGigabytes)
{
	Reading got = read_text("\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00#"s);

	EXPECT_EQ(got.hint, "Unpack it first with: zstd -d --long=31 FILE") << got.error;
}

TEST(Input, LimitsTheLengthOfALine)
{
	const std::string too_long = ": the line is longer than the limit of 1048576 bytes";
	const std::string megabyte(TRACE_MAX_LINE, 'x');
	std::string longest = line("note: " + megabyte).substr(0, TRACE_MAX_LINE);

	EXPECT_EQ(read_text(switches(1) + longest + "\n" + switches(1)).summary.events, 3U);
	EXPECT_EQ(read_text(switches(1) + longest + "x\n").error, "t:2" + too_long);
	for (auto pack : { plain, gzip, zstd })
		EXPECT_EQ(read_pipe(pack(megabyte), megabyte.size(), true).error,
			  "<stdin>:1" + too_long);
}

TEST(Input, GivesUpOnEndlessTextThatIsNoTrace)
{
	EXPECT_EQ(read_pipe("y\ny\ny\n", 6, true).error,
		  "<stdin>:1: not a trace event, and no event was found after it");
}

TEST(Input, ExplainsInputWithoutEvents)
{
	const std::string binary = ": binary data (a NUL byte) where trace text should be";

	EXPECT_EQ(read_text("").error, "t:0: the file is empty");
	EXPECT_EQ(read_text(zstd("")).error, "t:0: the file is empty");
	EXPECT_EQ(read_text("# tracer: nop\n\n").error, "t:0: the trace holds no events");
	EXPECT_EQ(read_text("  reed-7 [00").error,
		  "t:1: the line has no end, and no event comes before it");
	EXPECT_EQ(read_text("\177ELF\2\1\1\0\0\0"s).error, "t:1" + binary);
	EXPECT_EQ(read_text(switches(1) + line(switch_to("9") + "\0"s)).error, "t:2" + binary);
	EXPECT_EQ(Reading(trace_open("/no/such")).error,
		  "/no/such:0: cannot open: No such file or directory");
	EXPECT_EQ(Reading(trace_open("/")).error, "/:0: cannot read: Is a directory");
}

TEST(Input, NamesTheFormatsThatItDoesNotRead)
{
	const std::pair<std::string, std::string> formats[] = {
		{ "BZh91AY&SY", "bzip2 data" },
		{ gzip(std::string(257, 'a') + "ustar\0"s), "a tar archive" },
		{ "\xff\xfe#\0 \0"s, "UTF-16 text" },
		{ "\0#\0 \0t"s, "UTF-16 text" },
		{ "{\"tasks\":{}}", "JSON" },
		{ "# tracer: function_graph\n", "function_graph output" },
	};

	for (const auto &[data, name] : formats) {
		Reading got = read_text(data);

		EXPECT_NE(got.error.find(": this is " + name + ","), std::string::npos)
			<< name << " gave: " << got.error;
		EXPECT_NE(got.hint, "");
	}
}

} // namespace
