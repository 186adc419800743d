package io.gluepublisher.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.operation.prune.PruneReport;
import io.gluepublisher.operation.status.HistoryReport;
import io.gluepublisher.operation.status.StatusReport;
import io.gluepublisher.report.Faults;
import io.gluepublisher.report.Report;
import java.util.List;
import java.util.function.Consumer;

/** What a command has to say, as JSON and for people. The faults also go to standard error. */
record CommandResult(
    JsonNode json, Consumer<Terminal> text, List<PublishException> errors, ExitCode exit) {
  /** A command that ended before it had a result. Its JSON still has the command's usual lists. */
  static CommandResult failed(CommandArguments call, boolean dryRun, PublishException cause) {
    PublishException fault = call.uri().map(cause::withManifest).orElse(cause);
    List<PublishException> faults = List.of(fault);
    JsonNode json =
        switch (call.command()) {
          case PUBLISH, PLAN, CHECK, BACKFILL, ROLLBACK ->
              Report.of(fault).json(dryRun, Report.UNLIMITED);
          case MANIFEST -> onlyErrors(fault);
          case STATUS -> new StatusReport(List.of(), faults).json();
          case PRUNE -> PruneReport.failed(faults).json(dryRun || !call.has(CommandOption.YES));
          case HISTORY -> HistoryReport.failed(fault).json();
        };
    return new CommandResult(json, out -> {}, faults, ExitCode.of(faults, false));
  }

  static JsonNode onlyErrors(PublishException fault) {
    return Json.object().set("errors", Faults.json(List.of(fault)));
  }

  CommandResult withExit(ExitCode other) {
    return new CommandResult(json, text, errors, other);
  }
}
