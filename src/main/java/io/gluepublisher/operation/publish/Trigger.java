package io.gluepublisher.operation.publish;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.source.export.ExportTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What asks for a publish. */
public sealed interface Trigger {
  S3Uri uri();

  /**
   * S3 has stored an object, which may be no manifest at all.
   *
   * @param candidates its URI with the key as given or URL-decoded, the likeliest first
   */
  record Notification(List<S3Uri> candidates, @Nullable String version) implements Trigger {
    @Override
    public S3Uri uri() {
      return candidates.get(0);
    }
  }

  /** Someone has named a manifest. */
  record Manifest(S3Uri uri) implements Trigger {}

  /** Someone has named a folder that has no manifest. */
  record Folder(S3Uri uri) implements Trigger {}

  /** {@code maintain} has come to a route's folder, which may have no files yet. */
  record Schedule(S3Uri uri) implements Trigger {}

  /** Events have told of one table's files, in the route with this folder. */
  record Files(S3Uri uri, ExportTable table) implements Trigger {}
}
