package io.gluepublisher.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.gluepublisher.common.Json;
import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.ReadResult;
import io.gluepublisher.source.export.TableContents;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** LakeXpress's manifest.json. Its body is undocumented, so it only marks a complete folder. */
final class LakeXpressReader implements ManifestReader {
  private static final String NAME = "manifest.json";
  private static final String MARK = "manifestName";

  @Override
  public boolean matchesName(S3Uri uri) {
    return !uri.isFolder() && uri.name().equals(NAME);
  }

  @Override
  public Optional<ReadResult> read(ObjectContent manifest, SourceContext context) {
    return ManifestNode.objectWith(MARK, manifest)
        .map(unused -> FolderDiscovery.markedBy(manifest.object(), context))
        .map(
            found ->
                found instanceof Export run
                    ? run.withSchemaManifests(schemaManifests(run, context))
                        .claiming(Export.Claim.NULL_FOLDER)
                    : found);
  }

  /**
   * A run's manifest and its schemas' are stored at different moments, and must give one dated
   * name.
   */
  private static Map<S3Uri, StoredObject> schemaManifests(Export run, SourceContext context) {
    S3Uri home = run.uri().parent();
    Map<S3Uri, List<ExportTable>> schemas =
        run.tables().stream().collect(groupingBy(table -> table.location().parent()));
    List<S3Uri> below =
        schemas.keySet().stream()
            .filter(schema -> home.contains(schema) && !home.equals(schema))
            .toList();
    return context
        .executor()
        .map(below, schema -> manifestOf(schema, requireNonNull(schemas.get(schema)), context))
        .stream()
        .flatMap(Optional::stream)
        .collect(toMap(own -> own.uri().parent(), own -> own));
  }

  /**
   * Empty if the schema has none, or only one from an earlier run, which is older than its files.
   */
  private static Optional<StoredObject> manifestOf(
      S3Uri schema, List<ExportTable> tables, SourceContext context) {
    return context
        .read(schema.child(NAME), null)
        .filter(LakeXpressReader::isManifest)
        .map(ObjectContent::object)
        .filter(
            own ->
                tables.stream()
                    .flatMap(
                        table -> ((TableContents.Found) table.contents()).candidates().stream())
                    .allMatch(
                        file ->
                            file.storedAt().getEpochSecond() <= own.storedAt().getEpochSecond()));
  }

  private static boolean isManifest(ObjectContent content) {
    try {
      return Json.parse(content.bytes()).hasNonNull(MARK);
    } catch (Json.Malformed e) {
      return false;
    }
  }
}
