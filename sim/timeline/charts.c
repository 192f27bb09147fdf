// SPDX-License-Identifier: GPL-2.0-only
/*
 * A chart is an SVG whose units are columns and rows, stretched over the page. Its
 * labels are HTML, so that they keep their shape. Each owner's spans are one path,
 * which keeps the page small and lets the pointer light up all of them at once.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include <report_text.h>

#include "sketch.h"

#define ROW_UNITS	 5 /* a full bar, and one unit of space */
#define BAR_UNITS	 (ROW_UNITS - 1)
#define MAX_ROW_PX	 18
#define MIN_ROW_PX	 5
#define CHART_PX	 200
#define LABEL_PX	 15
#define PLOT_PX		 170
#define COLUMNS_PER_STEP 4 /* in the plot of device writes */
#define SHOWN_PROCESSES	 6
#define LEGEND_OWNERS	 24
#define NR_TASK_COLOURS	 10
#define NR_CPU_COLOURS	 6

/* Cells of one row with the same owner and height. */
struct bar {
	uint32_t owner;
	uint16_t column, width, row, height;
};

static size_t nr_columns(const struct sketch *sketch)
{
	return (sketch->end >> sketch->shift) + 1;
}

static int64_t column_ns(const struct sketch *sketch)
{
	return INT64_C(1) << sketch->shift;
}

static void put_time(FILE *out, double ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 1000 && unit < 3; unit++)
		ns /= 1000;
	fprintf(out, "%.4g %s", ns, units[unit]);
}

/* The smallest of 1, 2, 5, 10, 20 and so on that is at least @value. */
static double round_up(double value)
{
	double power = 1;

	while (power * 5 < value)
		power *= 10;
	return power >= value ? power : power * (power * 2 >= value ? 2 : 5);
}

static void put_time_axis(FILE *out, const struct sketch *sketch)
{
	double width = (double)nr_columns(sketch) * (double)column_ns(sketch);
	double step = round_up(width / 10);

	fputs("<div class=axis>", out);
	for (int i = 0; i * step < 0.97 * width; i++) {
		fprintf(out, "<span style=\"left:%.2f%%\">", 100 * i * step / width);
		if (i)
			put_time(out, i * step);
		fputs(i ? "</span>" : "0</span>", out);
	}
	fputs("</div>\n", out);
}

static void begin_svg(FILE *out, const struct sketch *sketch, const char *title, int units, int px)
{
	fprintf(out,
		"<svg role=img aria-label=\"%s\" viewBox=\"0 0 %zu %d\" preserveAspectRatio=none "
		"style=\"height:%dpx\">\n",
		title, nr_columns(sketch), units, px);
}

static const struct who *who_is(const struct sketch *sketch, uint32_t owner)
{
	if (owner == OTHER_OWNERS)
		return NULL;
	return &((const struct sketched_owner *)table_at(&sketch->owners, owner))->who;
}

static void put_colour(FILE *out, const struct who *who)
{
	if (!who)
		fputs("class=other", out);
	else if (who->is_cpu)
		fprintf(out, "class=c%d", who->id % NR_CPU_COLOURS);
	else
		fprintf(out, "class=t%d", who->id % NR_TASK_COLOURS);
}

static void put_who(FILE *out, const struct who *who)
{
	char *title = who ? who_title(who) : NULL;

	report_html(out, title ?: "other tasks");
	free(title);
}

/* A bar is as high as the share of its time that was covered, and never invisible. */
static uint16_t height_of(const struct sketch *sketch, const struct cell *cell)
{
	int height = (int)(cell->covered_ns / (float)column_ns(sketch) * BAR_UNITS + 0.5F);

	return MIN(MAX(height, 1), BAR_UNITS);
}

static size_t find_bars(const struct sketch *sketch, const struct chart *chart, struct bar *bars)
{
	size_t count = 0;

	for (uint16_t row = 0; row < SKETCH_ROWS; row++) {
		struct bar *last = NULL;

		for (uint16_t column = 0; chart->rows[row] && column < SKETCH_COLUMNS; column++) {
			const struct cell *cell = &chart->rows[row][column];
			struct bar bar = { cell->owner, column, 1, row, height_of(sketch, cell) };

			if (!bar.owner)
				last = NULL;
			else if (last && last->owner == bar.owner && last->height == bar.height)
				last->width++;
			else
				*(last = &bars[count++]) = bar;
		}
	}
	return count;
}

static int compare_bars(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	if (a->owner != b->owner)
		return a->owner < b->owner ? -1 : 1;
	return a->row != b->row ? a->row - b->row : a->column - b->column;
}

static void put_bars(FILE *out, const struct sketch *sketch, const struct chart *chart)
{
	struct bar *bars = report_need(calloc(SKETCH_ROWS * SKETCH_COLUMNS, sizeof(*bars)));
	const struct bar *end = bars + find_bars(sketch, chart, bars);

	qsort(bars, end - bars, sizeof(*bars), compare_bars);
	for (const struct bar *bar = bars; bar < end;) {
		uint32_t owner = bar->owner;

		fputs("<path ", out);
		put_colour(out, who_is(sketch, owner));
		fputs(" d=\"", out);
		for (; bar < end && bar->owner == owner; bar++)
			fprintf(out, "M%d %dh%dv-%dh-%dz", bar->column, (bar->row + 1) * ROW_UNITS,
				bar->width, bar->height, bar->width);
		fputs("\"><title>", out);
		put_who(out, who_is(sketch, owner));
		fputs("</title></path>\n", out);
	}
	free(bars);
}

static void put_mode_changes(FILE *out, const struct sketch *sketch, const int64_t *changes,
			     int units)
{
	for (size_t column = 0; changes && column < SKETCH_COLUMNS; column++) {
		if (!changes[column])
			continue;
		fprintf(out,
			"<line class=change data-count=%" PRId64
			" x1=%zu.5 x2=%zu.5 y2=%d><title>%" PRId64 " mode change%s near ",
			changes[column], column, column, units, changes[column],
			changes[column] == 1 ? "" : "s");
		put_time(out, (double)column * (double)column_ns(sketch));
		fputs("</title></line>\n", out);
	}
}

/* @noun is what a row stands for. @changes may be NULL. */
static void put_chart(FILE *out, const struct sketch *sketch, const struct chart *chart,
		      const char *noun, uint32_t nr_rows, const int64_t *changes)
{
	int rows = MIN(MAX(nr_rows, 1), SKETCH_ROWS);
	int row_px = MIN(MAX(CHART_PX / rows, MIN_ROW_PX), MAX_ROW_PX);

	fputs("<div class=chart>", out);
	for (int row = 0; row < rows; row += howmany(LABEL_PX, row_px))
		fprintf(out, "<span style=\"top:%dpx\">%s %d</span>", row * row_px + row_px / 2,
			noun, row);
	begin_svg(out, sketch, "a row for each number, over time", rows * ROW_UNITS, rows * row_px);
	put_bars(out, sketch, chart);
	put_mode_changes(out, sketch, changes, rows * ROW_UNITS);
	fputs("</svg></div>\n", out);
	if (chart->nr_rows > SKETCH_ROWS)
		fprintf(out, "<p class=note>%s %d to %" PRIu32 " are left out.</p>\n", noun,
			SKETCH_ROWS, chart->nr_rows - 1);
}

static void put_mode(FILE *out, const struct sketch *sketch, const struct sketched_process *process)
{
	const struct cell *cells = process->mode.rows[0];

	fputs("<div class=\"chart mode\"><span style=\"top:5px\">mode</span>", out);
	begin_svg(out, sketch, "whether tasks or CPUs own the IDs", 1, 10);
	fputs("<path class=c0 d=\"", out);
	for (size_t column = 0; cells && column < SKETCH_COLUMNS; column++) {
		if (cells[column].owner)
			fprintf(out, "M%zu 0h1v1h-1z", column);
	}
	fputs("\"><title>CPUs own the IDs</title></path></svg></div>\n", out);
}

static void put_process(FILE *out, const struct sketch *sketch,
			const struct sketched_process *process, bool open)
{
	const struct chart *ids = process->ids;
	uint32_t nr_rows = MAX(ids[REPLAY_BASELINE].nr_rows, ids[REPLAY_NEW].nr_rows);
	int64_t changes = 0;

	for (size_t column = 0; column < SKETCH_COLUMNS; column++)
		changes += process->mode_changes[column];
	fprintf(out, "<details%s><summary><b>", open ? " open" : "");
	put_who(out, &process->leader);
	if (process->most_threads == 1)
		fputs("</b> one thread</summary>\n", out);
	else
		fprintf(out,
			"</b> up to %" PRIu32 " threads, %" PRId64 " mode change%s</summary>\n",
			process->most_threads, changes, changes == 1 ? "" : "s");
	if (process->late)
		fputs("<p class=note>Its beginning is left out: other processes had more to show "
		      "then.</p>\n",
		      out);
	fprintf(out, "<h3>%s</h3>\n", variant_titles[REPLAY_BASELINE]);
	put_chart(out, sketch, &ids[REPLAY_BASELINE], "CID", nr_rows, NULL);
	fprintf(out, "<h3>%s</h3>\n", variant_titles[REPLAY_NEW]);
	put_mode(out, sketch, process);
	put_chart(out, sketch, &ids[REPLAY_NEW], "CID", nr_rows, process->mode_changes);
	put_time_axis(out, sketch);
	fputs("</details>\n", out);
}

static int compare_processes(const void *left, const void *right)
{
	const struct sketched_process *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	if (a->nr_spans != b->nr_spans)
		return a->nr_spans > b->nr_spans ? -1 : 1;
	return (a->serial > b->serial) - (a->serial < b->serial);
}

void charts_write_ids(FILE *out, struct sketch *sketch)
{
	size_t shown = 0;

	fputs("<p class=legend><span><i class=c0></i><i class=c1></i><i class=c2></i>a CPU owns the "
	      "ID</span> <span><i class=t0></i><i class=t1></i><i class=t2></i>a task owns it</span> "
	      "<span><i class=change></i>mode change</span> <span>Point at a bar for its "
	      "owner.</span></p>\n",
	      out);
	qsort(sketch->processes, SKETCH_PROCESSES, sizeof(*sketch->processes), compare_processes);
	for (; shown < SHOWN_PROCESSES && sketch->processes[shown].serial; shown++)
		put_process(out, sketch, &sketch->processes[shown], !shown);
	if (shown < sketch->nr_processes)
		fprintf(out,
			"<p class=note>These are %zu of %" PRIu64 " processes: those with the most "
			"threads, IDs and mode changes. <code>--perfetto</code> has them all.</p>\n",
			shown, sketch->nr_processes);
}

static int64_t writes_in_step(const int64_t *writes, size_t first_column)
{
	int64_t sum = 0;

	for (size_t i = 0; i < COLUMNS_PER_STEP; i++)
		sum += writes[first_column + i];
	return sum;
}

static const char *const variant_classes[] = { [REPLAY_BASELINE] = "old", [REPLAY_NEW] = "new" };

static void put_writes(FILE *out, const struct sketch *sketch, enum replay_variant variant,
		       int64_t top)
{
	fprintf(out, "<path class=\"plot %s\" transform=\"scale(1 %g)\" d=\"M0 %" PRId64,
		variant_classes[variant], (double)PLOT_PX / (double)top, top);
	for (size_t column = 0; column < nr_columns(sketch); column += COLUMNS_PER_STEP)
		fprintf(out, "V%" PRId64 "h%d",
			top - writes_in_step(sketch->writes[variant], column), COLUMNS_PER_STEP);
	fprintf(out, "V%" PRId64 "\"><title>%s</title></path>\n", top, variant_titles[variant]);
}

void charts_write_device_writes(FILE *out, const struct sketch *sketch)
{
	int64_t most = 1, top;

	fputs("<p class=legend>", out);
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++) {
		for (size_t column = 0; column < SKETCH_COLUMNS; column += COLUMNS_PER_STEP)
			most = MAX(most, writes_in_step(sketch->writes[v], column));
		fprintf(out, "<span><i class=%s></i>%s</span> ", variant_classes[v],
			variant_titles[v]);
	}
	fputs("<span>Writes on all CPUs, per ", out);
	put_time(out, (double)column_ns(sketch) * COLUMNS_PER_STEP);
	fputs(".</span></p>\n<div class=chart id=writes>", out);

	top = 2 * (int64_t)round_up((double)most / 2);
	for (int i = 0; i <= 2; i++)
		fprintf(out, "<span style=\"top:%dpx\">%" PRId64 "</span>", i * PLOT_PX / 2,
			top / 2 * (2 - i));
	begin_svg(out, sketch, "device writes over time", PLOT_PX, PLOT_PX);
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		put_writes(out, sketch, v, top);
	fputs("</svg></div>\n", out);
	put_time_axis(out, sketch);
}

struct share {
	uint32_t owner;
	uint32_t cells;
};

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	if (a->cells != b->cells)
		return a->cells > b->cells ? -1 : 1;
	return (a->owner > b->owner) - (a->owner < b->owner);
}

static void put_commonest_owners(FILE *out, const struct sketch *sketch, const struct chart *chart)
{
	struct share *shares = report_need(calloc(OTHER_OWNERS + 1, sizeof(*shares)));

	for (size_t row = 0; row < SKETCH_ROWS; row++) {
		for (size_t column = 0; chart->rows[row] && column < SKETCH_COLUMNS; column++) {
			uint32_t owner = chart->rows[row][column].owner;

			shares[owner].owner = owner;
			shares[owner].cells += owner != 0;
		}
	}
	qsort(shares, OTHER_OWNERS + 1, sizeof(*shares), compare_shares);
	fputs("<p class=legend>", out);
	for (size_t i = 0; i < LEGEND_OWNERS && shares[i].cells; i++) {
		fputs("<span><i ", out);
		put_colour(out, who_is(sketch, shares[i].owner));
		fputs("></i>", out);
		put_who(out, who_is(sketch, shares[i].owner));
		fputs("</span> ", out);
	}
	fputs("</p>\n", out);
	free(shares);
}

void charts_write_cpus(FILE *out, const struct sketch *sketch)
{
	fputs("<p class=note>A column is ", out);
	put_time(out, (double)column_ns(sketch));
	fputs(". Its height is how busy the CPU was, and its colour the task with the longest "
	      "run.</p>\n",
	      out);
	put_chart(out, sketch, &sketch->cpus, "CPU", sketch->cpus.nr_rows, NULL);
	put_time_axis(out, sketch);
	put_commonest_owners(out, sketch, &sketch->cpus);
}
