package io.gluepublisher.cli;

import static io.gluepublisher.config.Setting.CATALOG_ID;
import static io.gluepublisher.config.Setting.DRY_RUN;
import static io.gluepublisher.config.Setting.EVENT_BUS;
import static io.gluepublisher.config.Setting.EXCLUDE_COLUMNS;
import static io.gluepublisher.config.Setting.KEEP_EXPORTS;
import static io.gluepublisher.config.Setting.LATEST_SCHEMA_PATTERN;
import static io.gluepublisher.config.Setting.MAX_AGE;
import static io.gluepublisher.config.Setting.METADATA_LOCATION;
import static io.gluepublisher.config.Setting.MUTE_WARNINGS;
import static io.gluepublisher.config.Setting.N_JOBS;
import static io.gluepublisher.config.Setting.PRUNE_MISSING;
import static io.gluepublisher.config.Setting.PUBLISH_SCHEMA_PATTERN;
import static io.gluepublisher.config.Setting.PUBLISH_TABLE_PATTERN;
import static io.gluepublisher.config.Setting.VERIFY_FILES;

import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.operation.prune.Prune;
import io.gluepublisher.operation.prune.PruneReport;
import io.gluepublisher.operation.publish.HeldBackTables;
import io.gluepublisher.operation.rollback.Rollback;
import io.gluepublisher.operation.status.HistoryReport;
import io.gluepublisher.operation.status.Status;
import io.gluepublisher.operation.status.StatusReport;
import io.gluepublisher.report.Report;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that start from a table's name. */
final class TableCommands {
  private TableCommands() {}

  private abstract static class OnTables extends Subcommand {
    private @Nullable TableGlob unmatched;

    OnTables() {
      heed(CATALOG_ID, METADATA_LOCATION);
    }

    @Override
    final CommandResult run(RunContext context, Terminal err) {
      CommandResult result = run(context.withDefaults());
      if (unmatched != null && result.errors().isEmpty()) {
        String suggestion = new TableFinder(context.withDefaults(), false).suggestionFor(unmatched);
        if (!suggestion.isEmpty()) {
          err.line(Colour.PLAIN, suggestion.strip());
        }
      }
      return result;
    }

    abstract CommandResult run(RunContext context);

    /** For a command to which finding no table is no fault. */
    final void mayBeMistyped(TableGlob glob, List<?> found) {
      unmatched = found.isEmpty() && !glob.equals(TableGlob.ALL) ? glob : null;
    }
  }

  @Command(
      name = "status",
      description = "List the published tables; exit 3 if one has a problem.",
      footer = {
        "  glue-publisher status --max_age 26h",
        "  glue-publisher status 'sales.*' --verify_files=false"
      })
  static final class ShowStatus extends OnTables {
    @Parameters(
        arity = "0..1",
        paramLabel = "TABLES",
        description = "A glob on Glue's database.table. Default: all.")
    TableGlob tables = TableGlob.ALL;

    ShowStatus() {
      heed(
          N_JOBS,
          MAX_AGE,
          VERIFY_FILES,
          EXCLUDE_COLUMNS,
          PUBLISH_SCHEMA_PATTERN,
          PUBLISH_TABLE_PATTERN,
          LATEST_SCHEMA_PATTERN);
    }

    @Override
    CommandResult run(RunContext context) {
      StatusReport report = new Status(context, new HeldBackTables(context)).run(tables);
      mayBeMistyped(tables, report.tables());
      return new CommandResult(
          report.json(),
          out -> new StatusPrinter(out, context.clock().now()).print(report, tables),
          report.errors(),
          ExitCode.of(report.errors(), report.hasProblem()));
    }

    @Override
    CommandResult failed(PublishException fault, boolean dryRun) {
      return new CommandResult(
          new StatusReport(List.of(), List.of(fault)).json(), out -> {}, List.of(fault));
    }
  }

  @Command(
      name = "history",
      description = "List a table's last publishes.",
      footer = "  glue-publisher history sales.orders")
  static final class ShowHistory extends OnTables {
    @Parameters(paramLabel = "TABLE", description = "Glue's database.table.")
    TableGlob table = TableGlob.ALL;

    @Override
    CommandResult run(RunContext context) {
      return resultOf(HistoryReport.of(context, table));
    }

    @Override
    CommandResult failed(PublishException fault, boolean dryRun) {
      return resultOf(HistoryReport.failed(fault));
    }

    private static CommandResult resultOf(HistoryReport report) {
      return new CommandResult(
          report.json(), out -> new HistoryPrinter(out).print(report), report.errors());
    }
  }

  @Command(
      name = "rollback",
      description = "Take an export back from one table or many.",
      footer = {
        "  glue-publisher rollback sales.orders --dry_run",
        "  glue-publisher rollback 'sales.*' --export s3://lake/nightly/_manifest.json"
      })
  static final class TakeBack extends OnTables {
    @Parameters(paramLabel = "TABLES", description = "A glob on Glue's database.table.")
    TableGlob tables = TableGlob.ALL;

    @Option(
        names = "--export",
        paramLabel = "URI",
        description = "The manifest or folder to take back. Required if several tables match.")
    @Nullable S3Uri export;

    TakeBack() {
      heed(N_JOBS, DRY_RUN, MUTE_WARNINGS, EXCLUDE_COLUMNS, EVENT_BUS);
    }

    @Override
    CommandResult run(RunContext context) {
      return resultOf(new Rollback(context).run(tables, export), context.settings().dryRun());
    }

    @Override
    CommandResult failed(PublishException fault, boolean dryRun) {
      return resultOf(Report.of(fault), dryRun);
    }

    private static CommandResult resultOf(Report report, boolean dryRun) {
      return new CommandResult(
          report.json(dryRun, Report.UNLIMITED),
          out -> new RollbackPrinter(out, dryRun).print(report),
          report.errors());
    }
  }

  @Command(
      name = "prune",
      description = "List old dated copies and what has lost its files; with --yes, remove them.",
      footer = {
        "  glue-publisher prune --config routes.yaml",
        "  glue-publisher prune 'sales.*' --prune_missing --yes"
      })
  static final class Remove extends OnTables {
    @Parameters(
        arity = "0..1",
        paramLabel = "TABLES",
        description = "A glob on Glue's database.table. Default: all.")
    TableGlob tables = TableGlob.ALL;

    @Option(names = "--yes", description = "Remove what is listed.")
    boolean isConfirmed;

    Remove() {
      heed(
          N_JOBS,
          DRY_RUN,
          KEEP_EXPORTS,
          PRUNE_MISSING,
          PUBLISH_SCHEMA_PATTERN,
          PUBLISH_TABLE_PATTERN,
          LATEST_SCHEMA_PATTERN);
    }

    @Override
    CommandResult run(RunContext context) {
      boolean dryRun = context.settings().dryRun() || !isConfirmed;
      PruneReport report = Prune.byHand(context, tables, dryRun);
      mayBeMistyped(tables, report.removals());
      return resultOf(report, dryRun);
    }

    @Override
    CommandResult failed(PublishException fault, boolean dryRun) {
      return resultOf(PruneReport.failed(List.of(fault)), dryRun || !isConfirmed);
    }

    private static CommandResult resultOf(PruneReport report, boolean dryRun) {
      return new CommandResult(
          report.json(dryRun), out -> new PrunePrinter(out, dryRun).print(report), report.errors());
    }
  }
}
