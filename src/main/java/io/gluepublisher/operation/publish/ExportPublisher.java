package io.gluepublisher.operation.publish;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Report;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;

/** Publishes exports for one invocation. Faults are part of the report, not thrown. */
public record ExportPublisher(RunContext context, Progress progress) {
  /** The limit on listings, footer reads and batch writes in flight, across all tables. */
  public static final int THREADS = 160;

  public Report publish(Trigger trigger, Export.Claim... known) {
    return UnexpectedErrors.catching(
        () -> {
          RunContext routed = ExportLoader.routeOf(trigger, context).orElse(null);
          ReadResult result =
              routed == null
                  ? new IgnoredObject(trigger.uri(), "it is in no route")
                  : new ExportLoader(routed).load(trigger);
          return routed != null && result instanceof Export export
              ? new ExportRun(routed, progress, export.claiming(known)).publish()
              : progress.reported(Report.of((IgnoredObject) result));
        },
        fault -> {
          boolean isInternal = fault.code() == ErrorCode.INTERNAL_ERROR;
          return progress.reported(
              Report.of(isInternal ? fault.withSubject(trigger.uri()) : fault)
                  .withManifest(trigger.uri()));
        });
  }
}
