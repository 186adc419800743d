package io.gluepublisher.cli;

import io.gluepublisher.context.PublishContext;
import io.gluepublisher.operate.GlobRollback;
import io.gluepublisher.operate.HistoryReport;
import io.gluepublisher.operate.Prune;
import io.gluepublisher.operate.PruneReport;
import io.gluepublisher.operate.Status;
import io.gluepublisher.operate.StatusReport;
import io.gluepublisher.publish.HeldBackTables;
import io.gluepublisher.report.Report;
import io.gluepublisher.storage.S3Uri;

/** The commands that start from a table's name. */
record TableCommands(PublishContext context, CommandArguments call) {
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
    Report report = new GlobRollback(context).run(call.tables(), export);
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
