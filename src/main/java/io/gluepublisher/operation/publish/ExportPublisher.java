package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.Report;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;

/** Publishes exports for one invocation. Faults are part of the report, not thrown. */
public record ExportPublisher(RunContext context, Progress progress) {
  /** The limit on listings, footer reads and batch writes in flight, across all tables. */
  public static final int THREADS = 160;

  public Report publish(Trigger trigger, Export.Claim... known) {
    RunContext routed = context;
    Provenance provenance = new Provenance(trigger.uri(), null, null, null);
    Report report;
    try {
      routed = ExportLoader.routeOf(trigger, context).orElse(null);
      if (routed == null) {
        return progress.reported(Report.of(new IgnoredObject(trigger.uri(), "it is in no route")));
      }
      provenance = new Provenance(trigger.uri(), null, null, routed.settings().routeName());
      ReadResult result = new ExportLoader(routed).load(trigger);
      if (!(result instanceof Export export)) {
        return progress.reported(Report.of((IgnoredObject) result));
      }
      provenance = Provenance.of(export, routed.settings());
      report = new ExportRun(routed, progress, export.claiming(known)).publish();
    } catch (RuntimeException | StackOverflowError | LinkageError | OutOfMemoryError e) {
      PublishException fault = UnexpectedErrors.wrap(e);
      report =
          progress.reported(
              Report.of(
                      fault.code() == ErrorCode.INTERNAL_ERROR
                          ? fault.withSubject(trigger.uri())
                          : fault)
                  .withManifest(trigger.uri()));
    }
    return report.plus(
        new ExportEvents(requireNonNull(routed), progress, provenance).sendIfRejected(report));
  }
}
