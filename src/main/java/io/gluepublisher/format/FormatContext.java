package io.gluepublisher.format;

import io.gluepublisher.aws.Services;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.source.export.FormatName;
import io.gluepublisher.table.MetadataFolders;
import org.jspecify.annotations.Nullable;

/**
 * What an open table works with.
 *
 * @param folders null without {@code metadata_location}, unless the table's location shows it
 * @param mayStartAgain the change is an overwrite with reset, which needs none of the table's
 *     metadata
 */
public record FormatContext(
    Services aws,
    @Nullable MetadataFolders folders,
    FolderListings listings,
    Findings findings,
    boolean mayStartAgain) {
  public MetadataFolders requireFolders(FormatName format) {
    if (folders == null) {
      throw ErrorCode.SETTING_INVALID.reject(
          "a table of format %s needs a place for its metadata. Set metadata_location to an S3 folder.",
          format);
    }
    return folders;
  }

  public FileVerifier verifier() {
    return new FileVerifier(aws, listings);
  }
}
