package io.gluepublisher.config;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One table of one export, its name in Glue, and the settings to publish it with.
 *
 * @param names all its names: that from {@code latest_schema_pattern}, if it has one, and then its
 *     own
 * @param alsoReplaced the canonical values of the partitions that a partial export removes, though
 *     it has no file for them
 */
public record TableRequest(
    TableName name,
    Export export,
    ExportTable table,
    Settings settings,
    AllowedLocations allowed,
    List<TableName> names,
    ColumnExclusions exclusions,
    Set<List<String>> alsoReplaced) {
  public TableRequest with(WriteMode mode, TableContents contents, Set<List<String>> removed) {
    return new TableRequest(
        name, export, table.with(mode, contents), settings, allowed, names, exclusions, removed);
  }

  public boolean isLatest() {
    return !name.equals(ownName());
  }

  /** The name from {@code publish_schema_pattern}. */
  public TableName ownName() {
    return names.get(names.size() - 1);
  }

  /** Whether each export gets a table of its own under this name. */
  public boolean isDated() {
    return isLatest() ? settings.names().table().isDated() : settings.names().areDated();
  }

  public TableRequest remembering(ColumnExclusions.Remembered earlier) {
    return new TableRequest(
        name,
        export,
        table,
        settings,
        allowed,
        names,
        exclusions.remembering(earlier),
        alsoReplaced);
  }

  public WriteMode mode() {
    return table.mode();
  }

  public boolean isOverwrite() {
    return mode() == WriteMode.OVERWRITE;
  }

  /** The format that the source or the settings ask for. */
  public Optional<TableFormat> namedFormat() {
    return Optional.ofNullable(table.format())
        .or(() -> Optional.ofNullable(settings.tableFormat()));
  }

  /** Empty without {@code metadata_location}. */
  public Optional<MetadataFolders> metadataFolders() {
    return settings.metadataFoldersOf(name);
  }

  /** The folder for this table's symlink lists or Iceberg metadata. */
  public S3Uri metadataFolder() {
    return metadataFolders().orElseThrow().tableFolder();
  }

  public boolean isInMetadataFolder(String location) {
    return settings.metadataLocation() != null
        && S3Uri.parse(location)
            .map(S3Uri::asFolder)
            .filter(metadataFolder()::contains)
            .isPresent();
  }

  /** A digest of the settings that decide the table's rows and columns; null if none is set. */
  public @Nullable UUID settingsDigest() {
    String text = settings.shapingText();
    return text.isEmpty() ? null : Export.hash(text);
  }

  /** Whether the source or the settings ask for another format than this. */
  public boolean convertsFrom(TableFormat format) {
    return namedFormat().filter(named -> named != format).isPresent();
  }
}
