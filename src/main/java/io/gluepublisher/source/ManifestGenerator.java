package io.gluepublisher.source;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.source.export.DeclaredKey;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.WriteMode;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Writes a native manifest for the tables found in a folder. */
public final class ManifestGenerator {
  private static final String MADE_BY = "x_made_by";

  private ManifestGenerator() {}

  public static S3Uri uriIn(S3Uri folder) {
    return folder.child(NativeManifestReader.SUFFIX);
  }

  /** Whether this class generated the manifest, so that replacing it loses nobody's edits. */
  public static boolean isGenerated(ObjectContent manifest) {
    try {
      return Json.parse(manifest.bytes()).has(MADE_BY);
    } catch (Json.Malformed e) {
      return false;
    }
  }

  /**
   * The tables must list their files. With no exported_at, the export is dated by when the manifest
   * is stored.
   */
  public static ObjectNode of(S3Uri folder, List<ExportTable> tables, ManifestFields given) {
    List<String> databases =
        tables.stream()
            .map(table -> table.source().database())
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (databases.size() > 1) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "%s contains the databases %s, and a manifest describes one. Make one in each database's"
              + " folder.",
          folder, SafeText.abbreviate(databases, 5));
    }
    ObjectNode manifest =
        Json.object().put("manifest_version", 1).put(MADE_BY, "glue-publisher manifest");
    Optional.ofNullable(given.exportedAt())
        .ifPresent(time -> manifest.put("exported_at", time.toString()));
    Optional.ofNullable(given.database())
        .or(() -> databases.stream().findAny())
        .ifPresent(database -> manifest.put("database", database));
    manifest
        .putArray("tables")
        .addAll(
            tables.stream()
                .map(
                    table ->
                        entryOf(
                            table, folder, Objects.requireNonNullElse(given.mode(), table.mode())))
                .toList());
    return manifest;
  }

  private static ObjectNode entryOf(ExportTable table, S3Uri folder, WriteMode mode) {
    S3Uri location = table.location();
    String path = location.toString();
    if (folder.contains(location)) {
      path = location.equals(folder) ? "./" : location.key().substring(folder.key().length());
    }
    ObjectNode entry =
        Json.object()
            .put("schema", table.source().schema())
            .put("table", table.source().table())
            .put("location", path)
            .put("mode", mode.toString());
    for (int n = 0; n < table.keys().size(); n++) {
      if (table.keys().get(n).level() != n) {
        throw ErrorCode.SETTING_INVALID.reject(
            "path_pattern has a folder between {table} and a partition key, which a manifest cannot"
                + " express. Publish the folder itself, or make that folder a key.");
      }
      DeclaredKey key = table.keys().get(n);
      ObjectNode declared =
          entry.withArrayProperty("partition_keys").addObject().put("name", key.name());
      if (key.type() != null) {
        declared.put("type", HiveTypes.toExactString(key.type()));
      }
    }
    ArrayNode files = entry.putArray("files");
    ((TableContents.Listed) table.contents())
        .files()
        .forEach(file -> files.add(location.pathTo(file)));
    return entry;
  }
}
