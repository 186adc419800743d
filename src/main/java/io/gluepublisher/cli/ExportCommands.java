package io.gluepublisher.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.publish.Backfill;
import io.gluepublisher.operation.publish.ExportPublisher;
import io.gluepublisher.operation.publish.ManifestWriter;
import io.gluepublisher.operation.publish.Trigger;
import io.gluepublisher.operation.status.CheckReport;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Report;
import io.gluepublisher.source.ManifestFields;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The commands that start from an export's URI. */
record ExportCommands(RunContext context, CommandArguments call, Terminal err) {
  /** Runs a command on the URI that was given, or else on the credentials file's folder. */
  CommandResult onUri(Function<S3Uri, CommandResult> command) {
    return call.uri()
        .or(context::defaultFolder)
        .map(command)
        .orElseGet(
            () ->
                CommandResult.failed(
                        call,
                        dryRun(),
                        ErrorCode.SETTING_INVALID.reject(
                            "Give a URI, or a credentials file (-a) whose storage entry has a directory."))
                    .withExit(ExitCode.USAGE_ERROR));
  }

  CommandResult publish(S3Uri uri) {
    return resultOf(published(uri), false);
  }

  CommandResult backfill(S3Uri folder) {
    return resultOf(
        withProgress(progress -> new Backfill(context, progress).run(folder.asFolder())), true);
  }

  CommandResult check(S3Uri uri) {
    CheckReport check = CheckReport.of(context.withDefaults(), uri, published(uri));
    return new CommandResult(
        check.json(),
        out -> new PlanPrinter(out, false).print(check.plan(), check.files().faulty()),
        check.plan().errors(),
        ExitCode.of(check.otherErrors(), check.differs()));
  }

  CommandResult manifest(S3Uri folder) {
    ManifestFields given =
        ManifestFields.parse(
            call.option(CommandOption.MODE),
            call.option(CommandOption.EXPORTED_AT),
            call.option(CommandOption.DATABASE),
            context.clock().now());
    ManifestWriter.Made made =
        new ManifestWriter(context.requireRoute(folder.asFolder())).write(folder.asFolder(), given);
    new DetailPrinter(err).ignored(made.ignored());
    JsonNode tables = made.manifest().get("tables");
    long files = tables.valueStream().mapToLong(table -> table.get("files").size()).sum();
    String stored =
        "Stored "
            + made.uri()
            + ": "
            + Figures.counted(tables.size(), "table")
            + ", "
            + Figures.counted(files, "file")
            + ".";
    return new CommandResult(
        made.manifest(),
        out -> {
          if (dryRun()) {
            out.out().println(Json.pretty(made.manifest()));
          } else {
            out.line(Colour.PLAIN, stored);
          }
        },
        List.of(),
        ExitCode.DONE);
  }

  private Report published(S3Uri uri) {
    Trigger trigger = uri.isFolder() ? new Trigger.Folder(uri) : new Trigger.Manifest(uri);
    return withProgress(progress -> new ExportPublisher(context, progress).publish(trigger));
  }

  private Report withProgress(Function<Progress, Report> work) {
    ProgressLine progress = new ProgressLine(err);
    Report report = work.apply(progress);
    progress.erase();
    return report;
  }

  private CommandResult resultOf(Report report, boolean namesExports) {
    return new CommandResult(
        report.json(dryRun(), Report.UNLIMITED),
        out -> {
          if (dryRun()) {
            new PlanPrinter(out, namesExports).print(report, Map.of());
          } else {
            new PublishPrinter(out, namesExports).print(report);
          }
        },
        report.errors(),
        ExitCode.of(report.errors(), false));
  }

  private boolean dryRun() {
    return context.settings().dryRun();
  }
}
