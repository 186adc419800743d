package io.gluepublisher.cli;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.Verification;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.Change;
import io.gluepublisher.source.export.IgnoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints the lines that several commands share, most of them below a table's own line. */
record DetailPrinter(Terminal terminal) {
  static Colour colourOf(Outcome outcome) {
    return switch (outcome) {
      case CREATED -> Colour.GREEN;
      case UPDATED -> Colour.YELLOW;
      case UNCHANGED, SKIPPED, STALE -> Colour.PLAIN;
    };
  }

  void note(String text) {
    terminal.line(Colour.FAINT, "      " + text);
  }

  void change(Change change) {
    switch (change.kind()) {
      case ADDED -> terminal.line(Colour.GREEN, "    + " + change.subject());
      case REMOVED -> terminal.line(Colour.RED, "    - " + change.subject());
      case TYPED, REPLACED -> terminal.line(Colour.YELLOW, "    ~ " + change.subject());
      case WIDENED, REORDERED, TAKEN_OVER, ROLLED_BACK ->
          terminal.line(Colour.YELLOW, "    ~ " + change.text());
    }
  }

  /** The whole table's rows where they are known, and else those that the export replaces. */
  void rows(RowCounts rows) {
    boolean knowsBoth = rows.before() != null && rows.after() != null;
    if (knowsBoth && Objects.equals(rows.before(), rows.after())) {
      note("rows: " + Figures.number(rows.before()) + ", as before");
    } else if (!knowsBoth && rows.replaced() != null && rows.replaced() > 0) {
      change("rows that it replaces", rows.replaced(), rows.replacing());
    } else if (rows.before() != null || rows.after() != null) {
      change("rows", rows.before(), rows.after());
    }
  }

  private void change(String what, @Nullable Long before, @Nullable Long after) {
    String from = before == null ? "unknown" : Figures.number(before);
    String to = after == null ? "unknown" : Figures.number(after);
    terminal.line(Colour.YELLOW, "    ~ " + what + ": " + from + " -> " + to);
  }

  void partitions(ChangedPartitions counts) {
    partitions(Colour.GREEN, "+", counts.added().size());
    partitions(Colour.YELLOW, "~", counts.updated().size());
    partitions(Colour.RED, "-", counts.removed().size());
  }

  private void partitions(Colour colour, String mark, long count) {
    if (count > 0) {
      terminal.line(colour, "    " + mark + " " + Figures.counted(count, "partition"));
    }
  }

  void shownExport(TableResult table) {
    if (table.storage().shownManifest() != null) {
      note("the table shows " + table.storage().shownManifest());
    }
  }

  void warnings(TableResult table) {
    table.warnings().forEach(warning -> terminal.line(Colour.YELLOW, "    ! " + warning));
  }

  void fileProblems(Verification files) {
    for (FileProblem.Kind kind : FileProblem.Kind.values()) {
      List<FileProblem> problems = files.problems(kind);
      if (!problems.isEmpty()) {
        String what =
            switch (kind) {
              case MISSING -> "files are gone";
              case ARCHIVED -> "files are archived";
              case REWRITTEN -> "files have changed";
              case GAINED -> "files have been added";
            };
        String where =
            problems.get(0).values().isEmpty()
                ? ""
                : (kind == FileProblem.Kind.MISSING ? " from " : " in ")
                    + Figures.counted(problems.size(), "partition");
        terminal.line(
            Colour.RED,
            "    ! "
                + (kind == FileProblem.Kind.MISSING && files.loss() != null && files.loss().isAll()
                    ? "all its files are gone"
                    : what + where)
                + ": "
                + SafeText.abbreviate(problems.stream().map(FileProblem::example).toList(), 3));
      }
    }
  }

  void ignored(List<IgnoredObject> ignored) {
    ignored.forEach(
        entry ->
            terminal.line(
                Colour.FAINT,
                "Ignored "
                    + entry.uri()
                    + ": "
                    + entry.reason()
                    + (entry.reason().endsWith("?") ? "" : ".")));
  }

  /** Whether there is anything to print but the faults. */
  static boolean hasContent(Report report) {
    return report.errors().isEmpty() || !report.tables().isEmpty() || !report.ignored().isEmpty();
  }

  static String totals(Report report, String created, String updated) {
    List<String> parts = new ArrayList<>();
    parts.add(report.count(Outcome.CREATED) + " " + created);
    parts.add(report.count(Outcome.UPDATED) + " " + updated);
    Stream.of(Outcome.UNCHANGED, Outcome.SKIPPED, Outcome.STALE)
        .filter(outcome -> outcome == Outcome.UNCHANGED || report.count(outcome) > 0)
        .forEach(outcome -> parts.add(report.count(outcome) + " " + outcome));
    return sentence(parts, report.errors());
  }

  /** Counts as one sentence, which ends with that of the faults. */
  static String sentence(List<String> counts, List<PublishException> errors) {
    return String.join(", ", counts)
        + (errors.isEmpty() ? "" : ", " + Figures.counted(errors.size(), "error"))
        + ".";
  }
}
