package io.gluepublisher.source;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.PathPattern;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.SourceDialect;
import io.gluepublisher.schema.Type;
import io.gluepublisher.source.export.DeclaredColumn;
import io.gluepublisher.source.export.DeclaredKey;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.source.export.TableAnnotations;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.source.export.WriteMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The manifest of a Redshift UNLOAD. Its key is the unload's prefix plus "manifest". */
final class RedshiftUnloadReader implements ManifestReader {
  private static final String SUFFIX = "manifest";

  @Override
  public boolean matchesName(S3Uri uri) {
    return uri.key().endsWith(SUFFIX);
  }

  @Override
  public Optional<ReadResult> read(ObjectContent manifest, SourceContext context) {
    return ManifestNode.objectWith("entries", manifest)
        .map(root -> read(root, manifest.object(), context));
  }

  private static ReadResult read(ManifestNode root, StoredObject manifest, SourceContext context) {
    S3Uri uri = manifest.uri();
    ManifestNode entries = root.get("entries");
    if (!entries.isList()
        || entries.values().anyMatch(e -> S3Uri.parse(e.path("url").asText()).isEmpty())) {
      return new IgnoredObject(uri, "its entries are not files in S3, so it is another tool's");
    }
    // MANIFEST VERBOSE vouches for a slice that wrote no bytes.
    List<S3Uri> listed =
        entries
            .items(
                entry ->
                    Optional.of(entry.get("url").file(uri.parent()))
                        .filter(unused -> entry.json().at("/meta/content_length").asLong(1) > 0))
            .stream()
            .flatMap(Optional::stream)
            .toList();
    listed.forEach(context.allowed()::require);
    S3Uri prefix =
        new S3Uri(uri.bucket(), uri.key().substring(0, uri.key().length() - SUFFIX.length()));
    if (entries.values().anyMatch(entry -> entry.has("mandatory"))
        || !listed.stream().allMatch(prefix::contains)) {
      return new IgnoredObject(
          uri, "it lists files to load, as for COPY; an UNLOAD's would all start with " + prefix);
    }
    if (context.areNotParquet(listed)) {
      return new IgnoredObject(
          uri, "the unloaded files are not Parquet; add FORMAT AS PARQUET to the UNLOAD");
    }
    List<DeclaredColumn> columns =
        root.get("schema").get("elements").items().stream()
            .map(RedshiftUnloadReader::column)
            .toList();
    Map<TableFolder, List<S3Uri>> byTable = new LinkedHashMap<>();
    PathPattern pattern = context.pattern();
    if (pattern == null) {
      byTable.put(byPrefix(uri, listed), listed);
    } else {
      for (S3Uri file : listed) {
        pattern
            .match(file)
            .ifPresent(table -> byTable.computeIfAbsent(table, t -> new ArrayList<>()).add(file));
      }
      if (listed.isEmpty()) {
        pattern.match(uri).ifPresent(table -> byTable.put(table, listed));
      }
    }
    Set<S3Uri> matched = byTable.values().stream().flatMap(List::stream).collect(toSet());
    List<IgnoredObject> rest =
        listed.stream()
            .filter(file -> !matched.contains(file))
            .map(file -> TableFolder.abovePartitions(file.parent()))
            .distinct()
            .map(folder -> new IgnoredObject(folder, PathPattern.UNMATCHED))
            .toList();
    List<ExportTable> tables =
        byTable.entrySet().stream()
            .map(table -> tableOf(table.getKey(), table.getValue(), uri, columns))
            .toList();
    return tables.isEmpty()
        ? new IgnoredObject(uri, "path_pattern matches none of its files")
        : Export.of(manifest, null, tables, rest).claiming(Export.Claim.ROW_COUNT);
  }

  /** The table is named after the file prefix if there is one, and otherwise after the folder. */
  private static TableFolder byPrefix(S3Uri manifest, List<S3Uri> files) {
    S3Uri common =
        files.isEmpty() ? manifest.parent() : S3Uri.commonFolder(files).orElse(manifest.parent());
    S3Uri folder = TableFolder.abovePartitions(common);
    String stem = manifest.name().substring(0, manifest.name().length() - SUFFIX.length());
    String prefix = stem.replaceFirst("(?<![_.-])[_.-]++$", "");
    boolean isPrefixed = !prefix.isEmpty() && folder.equals(manifest.parent());
    SourceTable source =
        isPrefixed
            ? new SourceTable(null, folder.name(), prefix)
            : new SourceTable(null, folder.parent().name(), folder.name());
    return new TableFolder(source, folder, List.of());
  }

  private static ExportTable tableOf(
      TableFolder table, List<S3Uri> files, S3Uri manifest, List<DeclaredColumn> columns) {
    List<DeclaredKey> keys = new ArrayList<>(table.keys());
    if (!files.isEmpty() && table.location().contains(files.get(0))) {
      List<String> folders = table.location().foldersTo(files.get(0));
      keys.removeIf(key -> PartitionValues.keyOf(folders.get(key.level())).isPresent());
      folders.stream()
          .flatMap(folder -> PartitionValues.keyOf(folder).stream())
          .forEach(key -> keys.add(new DeclaredKey(key, keyType(key, columns), null)));
    }
    // An UNLOAD into one partition's folder leaves the other partitions unchanged.
    boolean isOnePartition =
        !keys.isEmpty()
            && table.location().contains(manifest)
            && !table.location().equals(manifest.parent());
    // With no file, nothing shows whether it had a PARTITION BY.
    Series series =
        isOnePartition
            ? Series.PERIODS
            : !keys.isEmpty() || files.isEmpty() ? Series.UNLOADS : Series.NONE;
    return new ExportTable(
        table.source(),
        table.location(),
        isOnePartition ? WriteMode.OVERWRITE_PARTITIONS : WriteMode.OVERWRITE,
        new TableContents.Listed(
            files,
            table.sharesFolder()
                || (!manifest.name().equals(SUFFIX) && table.location().equals(manifest.parent()))),
        keys,
        TableAnnotations.ofColumns(columns),
        null,
        series);
  }

  /** MANIFEST VERBOSE lists the partition columns too, and so gives their types. */
  private static @Nullable Type keyType(String key, List<DeclaredColumn> columns) {
    return columns.stream()
        .filter(column -> column.name().equals(key))
        .map(DeclaredColumn::type)
        .filter(type -> type != null && PartitionValues.canBeKey(type))
        .findFirst()
        .orElse(null);
  }

  private static DeclaredColumn column(ManifestNode element) {
    ManifestNode type = element.get("type");
    JsonNode size = type.json();
    String sourceType = requireNonNullElse(type.get("base").textOrNull(), "");
    if (type.has("precision")) {
      sourceType += "(" + size.path("precision").asInt() + "," + size.path("scale").asInt() + ")";
    }
    Type glueType = SourceDialect.POSTGRES.typeOf(sourceType).orElse(null);
    return new DeclaredColumn(
        Field.normalize(element.get("name").text()), null, glueType, null, Map.of());
  }
}
