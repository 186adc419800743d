package io.gluepublisher.cli;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.prune.Prune;
import io.gluepublisher.operation.prune.PruneReport;
import io.gluepublisher.operation.publish.HeldBackTables;
import io.gluepublisher.operation.rollback.Rollback;
import io.gluepublisher.operation.status.HistoryReport;
import io.gluepublisher.operation.status.Status;
import io.gluepublisher.operation.status.StatusReport;
import io.gluepublisher.report.Report;

/** The commands that start from a table's name. */
record TableCommands(RunContext context, CommandArguments call) {
  CommandResult status() {
    StatusReport report = new Status(context, new HeldBackTables(context)).run(call.tables());
    return new CommandResult(
        report.json(),
        out -> new StatusPrinter(out, context.clock().now()).print(report, call.tables()),
        report.errors(),
        ExitCode.of(report.errors(), report.hasProblem()));
  }

  CommandResult history() {
    HistoryReport report = HistoryReport.of(context, call.tables());
    return new CommandResult(
        report.json(),
        out -> new HistoryPrinter(out).print(report),
        report.errors(),
        ExitCode.of(report.errors(), false));
  }

  CommandResult rollback() {
    boolean dryRun = context.settings().dryRun();
    S3Uri export = call.option(CommandOption.EXPORT).flatMap(S3Uri::parse).orElse(null);
    Report report = new Rollback(context).run(call.tables(), export);
    return new CommandResult(
        report.json(dryRun, Report.UNLIMITED),
        out -> new RollbackPrinter(out, dryRun).print(report),
        report.errors(),
        ExitCode.of(report.errors(), false));
  }

  CommandResult prune() {
    boolean dryRun = context.settings().dryRun() || !call.has(CommandOption.YES);
    PruneReport report = Prune.byHand(context, call.tables(), dryRun);
    return new CommandResult(
        report.json(dryRun),
        out -> new PrunePrinter(out, dryRun).print(report),
        report.errors(),
        ExitCode.of(report.errors(), false));
  }
}
