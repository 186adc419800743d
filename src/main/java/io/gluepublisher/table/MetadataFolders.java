package io.gluepublisher.table;

import static java.util.stream.Collectors.toCollection;

import io.gluepublisher.common.S3Uri;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Where one table's metadata goes, under {@code metadata_location}. */
public record MetadataFolders(S3Uri root, String database, String table) {
  private static final String PRIVATE = "_glue-publisher";

  /** Iceberg's metadata files, and symlink lists. */
  private static final Pattern METADATA =
      Pattern.compile(
          "metadata/[^/]+\\.(json|avro|stats|puffin)|\\p{XDigit}{32}-\\p{XDigit}{8}/(symlink\\.txt|_files\\.json)");

  /** The folders of a table whose location shows where {@code metadata_location} was. */
  public static Optional<MetadataFolders> of(TableName name, TableDefinition table) {
    return table.storage().format().equals(StorageFormat.PARQUET)
        ? Optional.empty()
        : around(table.storage().location(), name.database(), name.table());
  }

  private static Optional<MetadataFolders> around(String location, String database, String table) {
    return S3Uri.parse(location)
        .map(S3Uri::asFolder)
        .flatMap(
            uri -> {
              int at = ("/" + uri.key()).lastIndexOf("/" + database + "/" + table + "/");
              return at < 0
                  ? Optional.empty()
                  : Optional.of(
                      new MetadataFolders(
                          new S3Uri(uri.bucket(), uri.key().substring(0, at)), database, table));
            });
  }

  /** For the table's symlink lists or Iceberg metadata. */
  public S3Uri tableFolder() {
    return root.child(database + "/" + table + "/");
  }

  /**
   * For files that engines must not clean up. It is outside every table's location, as no
   * database's name has a hyphen.
   */
  public S3Uri privateFolder() {
    return root.child(PRIVATE + "/" + database + "/" + table + "/");
  }

  public S3Uri footersFolder() {
    return privateFolder().child("footers/");
  }

  /** Whether an object has the place and the name of this table's metadata. No other is deleted. */
  public boolean isMetadata(S3Uri object) {
    return privateFolder().contains(object)
        || (tableFolder().contains(object)
            && METADATA.matcher(object.key().substring(tableFolder().key().length())).matches());
  }

  public Set<S3Uri> metadataAmong(Collection<String> objects) {
    return objects.stream()
        .flatMap(object -> S3Uri.parse(object).stream())
        .filter(this::isMetadata)
        .collect(toCollection(TreeSet::new));
  }

  /** The same, under whichever {@code metadata_location}. */
  public static boolean isMetadataOf(TableName table, String object) {
    return around(object, table.database(), table.table())
        .filter(
            folders ->
                folders.root.name().equals(PRIVATE)
                    || S3Uri.parse(object).filter(folders::isMetadata).isPresent())
        .isPresent();
  }

  /** A new database's location. DROP DATABASE may delete it, so no table's metadata is in it. */
  public static S3Uri ofDatabase(S3Uri root, String database) {
    return root.child("glue-databases/" + database + ".db/");
  }
}
