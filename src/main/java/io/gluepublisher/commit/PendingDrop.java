package io.gluepublisher.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.GlueDeletes;
import io.gluepublisher.aws.glue.GlueListing;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.StateCodec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is left to do once a table is dropped. It is stored before DeleteTable, so that the next
 * prune can finish it.
 *
 * @param catalog tells this database from one of its name in another catalog, which may share
 *     {@code metadata_location}
 * @param dropsDatabase the database is a dated one, which goes with its last table
 */
public record PendingDrop(
    @JsonSetter(nulls = Nulls.FAIL) TableName table,
    @Nullable String catalog,
    @Nullable String route,
    boolean dropsDatabase,
    List<String> metadata) {
  /** No database's name has a hyphen. */
  public static S3Uri folderIn(S3Uri metadataLocation) {
    return metadataLocation.child("_glue-publisher/pending-drops/");
  }

  public S3Uri noteIn(S3Uri metadataLocation) {
    return folderIn(metadataLocation).child(Export.hash(catalog + " " + table) + ".json");
  }

  /** Empty if the note is gone or damaged. */
  public static Optional<PendingDrop> read(S3Uri note, S3Storage storage) {
    Optional<byte[]> bytes = storage.readMetadata(note);
    try {
      return bytes.map(text -> StateCodec.read(new String(text, UTF_8), note, PendingDrop.class));
    } catch (ExportRejectedException e) {
      return Optional.empty();
    }
  }

  /** A later table of this name reaches none of it. */
  public void deleteMetadata(Services aws) {
    List<S3Uri> objects =
        metadata.stream()
            .filter(object -> MetadataFolders.isMetadataOf(table, object))
            .flatMap(object -> S3Uri.parse(object).stream())
            .toList();
    try {
      aws.storage().delete(objects);
    } catch (PublishException e) {
      throw e.withNote(
          "The table is dropped, and some of its metadata is left, such as "
              + objects.get(objects.size() - 1)
              + ".");
    }
  }

  /** Whether a database has no function, and no table but these. */
  public static boolean hasOnly(Set<TableName> tables, String database, GlueCatalog glue) {
    GlueListing listing = new GlueListing(glue.withoutConcurrencyLimit());
    return tables.containsAll(listing.tables(database, name -> true).keySet())
        && !listing.hasFunctions(database);
  }

  /** Glue takes no such condition, so this looks before each attempt. */
  public static boolean dropIfEmpty(String database, GlueCatalog glue) {
    try {
      new GlueDeletes(glue)
          .deleteDatabase(
              database,
              () -> {
                if (!hasOnly(Set.of(), database, glue)) {
                  throw new CommitConflictException();
                }
                return Instant.MAX;
              });
      return true;
    } catch (CommitConflictException e) {
      return false;
    }
  }
}
