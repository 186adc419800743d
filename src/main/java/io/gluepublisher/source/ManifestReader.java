package io.gluepublisher.source;

import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.source.export.ReadResult;
import java.util.Optional;

/** Reads one kind of manifest. */
interface ManifestReader {
  /** Whether the object's name fits this kind. {@link #read} then checks its content. */
  boolean matchesName(S3Uri uri);

  /** Empty if the content is of another kind. */
  Optional<ReadResult> read(ObjectContent manifest, SourceContext context);
}
