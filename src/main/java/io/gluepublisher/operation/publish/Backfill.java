package io.gluepublisher.operation.publish;

import static java.util.Comparator.comparing;

import io.gluepublisher.aws.s3.ObjectListing;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Report;
import io.gluepublisher.source.ManifestReaders;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.ReadResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Publishes every manifest under a folder, oldest first, and goes on after one that fails. */
public record Backfill(RunContext context, Progress progress) {
  private static final int MANIFESTS_AT_ONCE = 8;

  public Report run(S3Uri folder) {
    if (context.settings().reset()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "reset would start the order again at every export. Publish the oldest with reset, then"
              + " backfill without it.");
    }
    // The folder may span several routes, each of which checks its own exports.
    RunContext lister =
        context
            .routes()
            .flatMap(routes -> routes.of(folder))
            .map(context::in)
            .orElseGet(context::withDefaults);
    lister.allowedFor(folder).require(folder);

    List<Trigger> found = new ArrayList<>();
    for (ObjectListing listing = lister.storage().listing(folder); listing.hasMore(); ) {
      listing.next(1).stream()
          .map(StoredObject::uri)
          .filter(this::isManifest)
          .forEach(uri -> found.add(new Trigger.Notification(List.of(uri), null)));
    }
    if (found.isEmpty()) {
      throw ErrorCode.FILE_MISSING.reject(
          "there is no manifest under %s. Check the URI or, for a folder that has none, use"
              + " publish.",
          folder);
    }
    // Only the versions are kept, as years of manifests need not fit in memory.
    List<Optional<ExportVersion>> versions =
        context.executor().map(found, MANIFESTS_AT_ONCE, this::versionOf);
    ExportPublisher publisher = new ExportPublisher(context, progress);
    List<Trigger> ordered =
        IntStream.range(0, found.size())
            .boxed()
            .sorted(comparing(n -> versions.get(n).orElse(null), ExportVersion.ORDER))
            .map(found::get)
            .toList();
    Trigger last = ordered.get(ordered.size() - 1);
    return Report.of(
        ordered.stream()
            .map(
                next ->
                    next.equals(last)
                        ? publisher.publish(next)
                        : publisher.publish(next, Export.Claim.FOLLOWED))
            .toList());
  }

  private boolean isManifest(S3Uri uri) {
    // A route with a mistake reports it for each of its exports.
    return ManifestReaders.reasonToIgnore(uri, false).isEmpty()
        || (ManifestReaders.reasonToIgnore(uri, true).isEmpty()
            && UnexpectedErrors.catching(
                () ->
                    context
                        .forExport(uri)
                        .filter(routed -> routed.settings().publishOnSuccessMarker())
                        .isPresent(),
                mistake -> true));
  }

  private Optional<ExportVersion> versionOf(Trigger trigger) {
    // A manifest that cannot be read fails again when it is published, and is reported then.
    return UnexpectedErrors.catching(
        () -> {
          ReadResult result =
              ExportLoader.routeOf(trigger, context)
                  .map(routed -> new ExportLoader(routed).load(trigger))
                  .orElse(null);
          return Optional.ofNullable(result instanceof Export e ? e.order().watermark() : null);
        },
        fault -> Optional.empty());
  }
}
