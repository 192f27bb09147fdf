// SPDX-License-Identifier: GPL-2.0-only
/* The page of --html. It has no script, and its policy lets the browser fetch nothing. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <report_text.h>

#include "figures.h"
#include "pictures.h"

static const char style[] = {
#include "page.css.inc"
};

/* Frees @text. */
static void put_element(FILE *out, const char *tag, char *text)
{
	fprintf(out, "<%s>", tag);
	report_html(out, text);
	fprintf(out, "</%s>", tag);
	free(text);
}

static void put_head(FILE *out, struct json_object *json)
{
	const char *name = input_name(json), *slash = strrchr(name, '/');

	fprintf(out,
		"<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
		"<meta http-equiv=Content-Security-Policy "
		"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
		"<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
		"<meta name=format_version content=%d>\n",
		REPORT_FORMAT_VERSION);
	name = slash ? slash + 1 : name;
	put_element(out, "title", report_format("%s: schedlab sim", name));
	fputs("\n<style>\n", out);
	fwrite(style, 1, sizeof(style), out);
	fputs("</style>\n<header>", out);
	put_element(out, "h1", report_format("%s", name));
	put_element(out, "p", input_size_text(json));
	fputs("<p>Linux 6.12 beside the new code. These are a simulator's counts, not times.</p>"
	      "</header>\n",
	      out);
}

static void put_violation(FILE *out, struct json_object *violation)
{
	if (!violation)
		return;
	fputs("<section class=violation>", out);
	put_element(out, "h2",
		    report_format("Violation: %s in the %s code", get_text(violation, "invariant"),
				  get_text(violation, "variant")));
	put_element(out, "p",
		    report_format("At operation %s, where the counts end: %s",
				  get_text(violation, "operation"), get_text(violation, "detail")));
	fputs("</section>\n", out);
}

static void put_bars(FILE *out, const char *first_class, double first, double second)
{
	double longest = MAX(first, second);

	if (longest > 0)
		fprintf(out,
			"<i class=%s style=\"width:%.1f%%\"></i><i class=new style=\"width:%.1f%%\"></i>",
			first_class, 100 * first / longest, 100 * second / longest);
}

static void put_figure(FILE *out, struct json_object *json, const struct section *section,
		       const struct figure *figure)
{
	struct json_object *baseline = get_figure(json, "baseline", section, figure->key);
	struct json_object *new = get_figure(json, "new", section, figure->key);
	struct json_object *traced = get_figure(json, "traced", section, figure->key);

	fprintf(out, "<tr><th>%s</th>", figure->label);
	put_element(out, "td", figure_text(figure, baseline));
	put_element(out, "td", figure_text(figure, new));
	put_element(out, "td", ratio_text(figure, baseline, new));
	if (!is_workload(json))
		put_element(out, "td",
			    traced ? figure_text(figure, traced) : report_format("%s", ""));
	fputs("<td class=bars>", out);
	put_bars(out, "old", json_object_get_double(baseline), json_object_get_double(new));
	fputs("</td></tr>\n", out);
}

static void put_comparison(FILE *out, struct json_object *json)
{
	fprintf(out,
		"<section id=counts><h2>Old beside new</h2>\n<table><tr><td></td>"
		"<th><i class=old></i>Linux 6.12</th><th><i class=new></i>new</th>"
		"<th>6.12 / new</th>%s<td></td></tr>\n",
		is_workload(json) ? "" : "<th>traced</th>");
	for (const struct section *section = sections; section->key; section++) {
		bool shown = has_events(json, section);

		fprintf(out, "<tr class=group><th colspan=6>%s%s</th></tr>\n", section->title,
			shown ? "" : ": the input has no such events");
		for (const struct figure *figure = section->figures; shown && figure->key;
		     figure++) {
			if (!(figure->flags & FIGURE_DETAIL))
				put_figure(out, json, section, figure);
		}
	}
	fputs("</table></section>\n", out);
}

static void put_saving(FILE *out, const struct figure *figure, struct json_object *without,
		       struct json_object *with)
{
	double before = json_object_get_double(without), after = json_object_get_double(with);
	char *change = report_grouped((uint64_t)(MAX(before, after) - MIN(before, after)));

	fprintf(out, "<tr><th>%s</th>", figure->label);
	put_element(out, "td", figure_text(figure, without));
	put_element(out, "td", figure_text(figure, with));
	fprintf(out, "<td class=%s>%s</td><td class=bars>", after < before ? "saved" : "cost",
		change);
	put_bars(out, "without", before, after);
	fputs("</td></tr>\n", out);
	free(change);
}

/* Shares and quotients only repeat the counts. With @out NULL, nothing is written. */
static size_t put_savings(FILE *out, struct json_object *json, const char *mechanism)
{
	size_t count = 0;

	for (const struct section *section = sections; section->key; section++) {
		for (const struct figure *figure = section->figures; figure->key; figure++) {
			struct json_object *with = get_figure(json, "new", section, figure->key);
			struct json_object *without = get_figure(get(json, "mechanisms"), mechanism,
								 section, figure->key);

			if (!json_object_is_type(with, json_type_int) || !without ||
			    json_object_equal(with, without))
				continue;
			if (out)
				put_saving(out, figure, without, with);
			count++;
		}
	}
	return count;
}

static void put_idle_mechanisms(FILE *out, struct json_object *json)
{
	bool any = false;

	for (const struct feature *feature = features; feature < features + NR_ENV_FEATURES;
	     feature++) {
		if (put_savings(NULL, json, feature->name))
			continue;
		fprintf(out, "%s<code title=\"%s\">%s</code>",
			any ? ", " : "<p class=note>No effect on these counts, or switched off: ",
			feature->help, feature->name);
		any = true;
	}
	if (any)
		fputs(".</p>\n", out);
}

static void put_mechanisms(FILE *out, struct json_object *json)
{
	static const char head[] =
		"<table><tr><td></td><th><i class=without></i>without it</th>"
		"<th><i class=new></i>with it</th><th>change</th><td></td></tr>\n";
	bool any = false;

	if (!get(json, "mechanisms"))
		return;
	fputs("<section id=mechanisms><h2>What each mechanism saved</h2>\n"
	      "<p class=note>The new code, replayed with one mechanism off at a time. Mechanisms "
	      "overlap, so the savings do not add up.</p>\n",
	      out);
	for (const struct feature *feature = features; feature < features + NR_ENV_FEATURES;
	     feature++) {
		if (!put_savings(NULL, json, feature->name))
			continue;
		fprintf(out,
			"%s<tr class=group><th colspan=5><code>%s</code> <span>%s</span></th></tr>\n",
			any ? "" : head, feature->name, feature->help);
		put_savings(out, json, feature->name);
		any = true;
	}
	if (any)
		fputs("</table>\n", out);
	put_idle_mechanisms(out, json);
	fputs("</section>\n", out);
}

static void put_charts(FILE *out, struct json_object *json, struct sketch *sketch)
{
	static const char none[] = "<p class=note>The input has no such events.</p>\n";

	fputs("<section id=cids><h2>Who owned which CID</h2>\n", out);
	if (sketch->nr_processes)
		charts_write_ids(out, sketch);
	else
		fputs(none, out);
	fputs("</section>\n<section id=device><h2>Device writes over time</h2>\n", out);
	if (has_events(json, &sections[REPLAY_TIMER]))
		charts_write_device_writes(out, sketch);
	else
		fputs(none, out);
	fputs("</section>\n<section id=cpus><h2>Who ran where</h2>\n", out);
	charts_write_cpus(out, sketch);
	fputs("</section>\n", out);
}

static void put_list(FILE *out, const char *title, struct json_object *texts)
{
	if (!json_object_array_length(texts))
		return;
	fprintf(out, "<section><h2>%s</h2>\n<ul>\n", title);
	for (size_t i = 0; i < json_object_array_length(texts); i++) {
		fputs("<li>", out);
		report_html(out, json_object_get_string(json_object_array_get_idx(texts, i)));
		fputs("</li>\n", out);
	}
	fputs("</ul></section>\n", out);
}

void page_write(FILE *out, struct json_object *json, struct sketch *sketch)
{
	put_head(out, json);
	put_violation(out, get(json, "violation"));
	put_list(out, "The new code ran without", get(json, "without"));
	put_comparison(out, json);
	put_charts(out, json, sketch);
	put_mechanisms(out, json);
	put_list(out, "Assumptions", get(json, "assumptions"));
	put_list(out, notices_title(json), get(json, "notices"));
	fputs("</html>\n", out);
}
