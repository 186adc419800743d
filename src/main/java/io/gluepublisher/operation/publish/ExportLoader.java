package io.gluepublisher.operation.publish;

import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.source.FolderDiscovery;
import io.gluepublisher.source.ManifestReaders;
import io.gluepublisher.source.SourceContext;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportOrder;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns a trigger into an export, by reading its manifest or listing its folder. */
record ExportLoader(RunContext context) {
  /** The context of the trigger's route. Empty for a notification that no route holds. */
  static Optional<RunContext> routeOf(Trigger trigger, RunContext context) {
    if (!(trigger instanceof Trigger.Notification stored)) {
      return Optional.of(context.requireRoute(trigger.uri()));
    }
    // An object that is no manifest in any route is ignored without the routes file.
    List<S3Uri> manifests =
        stored.candidates().stream()
            .filter(uri -> ManifestReaders.reasonToIgnore(uri, true).isEmpty())
            .toList();
    return manifests.isEmpty()
        ? Optional.of(context)
        : manifests.stream().map(context::forExport).flatMap(Optional::stream).findFirst();
  }

  ReadResult load(Trigger trigger) {
    if (trigger instanceof Trigger.Notification stored) {
      return read(stored.candidates(), stored.version(), true);
    }
    if (trigger instanceof Trigger.Schedule) {
      return FolderDiscovery.scanned(trigger.uri(), context.sourceFor(trigger.uri(), false));
    }
    if (trigger instanceof Trigger.Files files) {
      return new Export(
          files.uri(),
          UUID.randomUUID(),
          new ExportOrder.ByHand(),
          context.clock().now(),
          Export.Details.NONE,
          List.of(files.table()),
          List.of());
    }
    if (trigger instanceof Trigger.Folder) {
      return FolderDiscovery.byHand(trigger.uri(), context.sourceFor(trigger.uri(), false));
    }
    ReadResult result = read(List.of(trigger.uri()), null, false);
    if (result instanceof IgnoredObject ignored) {
      throw ErrorCode.MANIFEST_INVALID.reject(
          "%s cannot be published: %s. Name a Parquet export's manifest, or a folder with a / at"
              + " its end.",
          ignored.uri(), ignored.reason());
    }
    return result;
  }

  private ReadResult read(List<S3Uri> uris, @Nullable String version, boolean isNotified) {
    boolean takesMarkers = context.settings().publishOnSuccessMarker() || !isNotified;
    List<S3Uri> candidates =
        uris.stream()
            .filter(uri -> ManifestReaders.reasonToIgnore(uri, takesMarkers).isEmpty())
            .toList();
    if (candidates.isEmpty()) {
      return ManifestReaders.reasonToIgnore(uris.get(0), takesMarkers).orElseThrow();
    }
    context.deadline().check();
    SourceContext source = context.sourceFor(candidates.get(0), isNotified);
    PublishException refused = null;
    for (S3Uri uri : candidates) {
      Optional<ObjectContent> manifest = Optional.empty();
      try {
        manifest = source.read(uri, version);
      } catch (ExportRejectedException e) {
        // For a wrongly decoded key, S3 may answer AccessDenied in place of NoSuchKey.
        refused = e;
      }
      if (manifest.isPresent()) {
        return ManifestReaders.read(manifest.get(), source);
      }
    }
    throw refused != null
        ? refused
        : ErrorCode.FILE_MISSING.reject(
            "there is no manifest at %s%s. Check the URI.",
            candidates.get(0), version == null ? "" : " with the version " + version);
  }
}
