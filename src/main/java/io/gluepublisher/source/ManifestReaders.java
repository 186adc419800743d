package io.gluepublisher.source;

import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;
import java.util.List;
import java.util.Optional;

/** Finds the reader for a manifest. */
public final class ManifestReaders {
  private static final SuccessMarkerReader MARKER = new SuccessMarkerReader();

  /** The event filter in template.yaml must match the file names of all of these. */
  private static final List<ManifestReader> ALL =
      List.of(
          new NativeManifestReader(),
          new LakeXpressReader(),
          new S3InventoryReader(),
          new DataExportsReader(),
          new RdsSnapshotReader(),
          new RedshiftUnloadReader(),
          MARKER);

  private ManifestReaders() {}

  /** Why the object's name rules it out as a manifest, if it does. Makes no S3 call. */
  public static Optional<IgnoredObject> reasonToIgnore(S3Uri uri, boolean takesMarkers) {
    if (MARKER.matchesName(uri) && !takesMarkers) {
      return Optional.of(new IgnoredObject(uri, "publish_on_success_marker is off"));
    }
    String reason = "its name is not a known manifest name, such as *_manifest.json";
    return ALL.stream().anyMatch(reader -> reader.matchesName(uri))
        ? Optional.empty()
        : Optional.of(new IgnoredObject(uri, reason));
  }

  public static ReadResult read(ObjectContent manifest, SourceContext context) {
    String reason = "its content matches no known kind of manifest, so it is another tool's";
    return ALL.stream()
        .filter(reader -> reader.matchesName(manifest.uri()))
        .flatMap(reader -> reader.read(manifest, context).stream())
        .findFirst()
        .orElseGet(() -> new IgnoredObject(manifest.uri(), reason));
  }
}
