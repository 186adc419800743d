package io.gluepublisher.config;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.TableTags;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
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
    return !isFromCatalog()
        && (isLatest() ? settings.names().table().isDated() : settings.names().areDated());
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
    return requiredFormat().or(() -> Optional.ofNullable(settings.tableFormat()));
  }

  /**
   * The only format that will do. In another, a table from the catalog would leave its location.
   */
  public Optional<TableFormat> requiredFormat() {
    return Optional.ofNullable(isFromCatalog() ? TableFormat.HIVE : table.format());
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

  public boolean isFromCatalog() {
    return settings.takesFromCatalog(table);
  }

  /**
   * Whether a Hive location must not narrow to the folder that happens to have all the files. A
   * later file may lie anywhere in it.
   */
  public boolean keepsFolders() {
    return mode() == WriteMode.APPEND || isFromCatalog();
  }

  /** Whether it makes some partitions show what is in their folders now, as a stream does. */
  public boolean isStreamed() {
    return table.contents() instanceof TableContents.Found found && !found.folders().isEmpty();
  }

  /** The same under another export. */
  public TableRequest of(Export other) {
    return new TableRequest(name, other, table, settings, allowed, names, exclusions, alsoReplaced);
  }

  /**
   * Whether a partition that shows files in these folders is this request's to change. A stream
   * knows nothing of folders that it has not listed.
   *
   * @param bringsFiles false if it would only remove the partition
   */
  public boolean speaksFor(Supplier<List<S3Uri>> folders, boolean bringsFiles) {
    List<S3Uri> shown = isStreamed() ? folders.get() : List.of();
    List<S3Uri> unlisted =
        Lists.without(
            shown, folder -> ((TableContents.Found) table.contents()).isInFolders(folder));
    if (!unlisted.isEmpty() && (bringsFiles || unlisted.size() < shown.size())) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "the partition has rows in %s, which another folder's files would replace. Keep each partition in one folder, and publish %s by hand.",
          unlisted.get(0), table.location());
    }
    return unlisted.isEmpty();
  }

  public TableTags tagsOf(TableDefinition definition) {
    return LfTag.of(settings.lfTags(), table.source(), exclusions.tables(), definition);
  }
}
