package io.gluepublisher.source;

import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.PathPattern;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;
import io.gluepublisher.source.export.TableFolder;
import java.util.Optional;

/** Spark's and Hadoop's _SUCCESS. Its own file list stops at 100, so the folder is listed. */
final class SuccessMarkerReader implements ManifestReader {
  @Override
  public boolean matchesName(S3Uri uri) {
    return !uri.isFolder() && uri.name().equals("_SUCCESS");
  }

  @Override
  public Optional<ReadResult> read(ObjectContent marker, SourceContext context) {
    S3Uri uri = marker.uri();
    PathPattern pattern = context.pattern();
    if (TableFolder.isRdsBatch(uri.parent()) && (pattern == null || !pattern.hasKeys())) {
      String reason =
          "it ends one batch of an RDS export, which is published from its export_info file";
      return Optional.of(new IgnoredObject(uri, reason));
    }
    if (FileRole.isStaged(uri)) {
      return Optional.of(
          new IgnoredObject(uri, "it is in a job's staging folder, so the export is not finished"));
    }
    return Optional.of(FolderDiscovery.markedBy(marker.object(), context));
  }
}
