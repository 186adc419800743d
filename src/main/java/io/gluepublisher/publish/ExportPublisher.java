package io.gluepublisher.publish;

import io.gluepublisher.context.PublishContext;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.export.Export;
import io.gluepublisher.export.IgnoredObject;
import io.gluepublisher.export.ReadResult;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Report;

/** Publishes exports for one invocation. Faults are part of the report, not thrown. */
public record ExportPublisher(PublishContext context, Progress progress) {
  /** The limit on listings, footer reads and batch writes in flight, across all tables. */
  public static final int THREADS = 160;

  public Report publish(Trigger trigger, Export.Claim... known) {
    return UnexpectedErrors.catching(
        () -> {
          PublishContext routed = ExportLoader.routeOf(trigger, context).orElse(null);
          ReadResult result =
              routed == null
                  ? new IgnoredObject(trigger.uri(), "it is in no route")
                  : new ExportLoader(routed).load(trigger);
          return routed != null && result instanceof Export export
              ? new ExportRun(routed, progress, export.claiming(known)).publish()
              : reported(Report.of((IgnoredObject) result));
        },
        fault -> {
          boolean isInternal = fault.code() == ErrorCode.INTERNAL_ERROR;
          return reported(
              Report.of(isInternal ? fault.withSubject(trigger.uri()) : fault)
                  .withManifest(trigger.uri()));
        });
  }

  private Report reported(Report part) {
    progress.ended(part);
    return part;
  }
}
