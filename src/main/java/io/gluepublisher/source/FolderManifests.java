package io.gluepublisher.source;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.source.export.WriteMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The manifests in a folder that is published as a whole, and the files that they have left out or
 * replaced.
 */
final class FolderManifests {
  /** What one export says of one table. */
  private record Statement(
      ExportVersion version,
      SourceTable source,
      @Nullable Set<S3Uri> files,
      S3Uri location,
      List<S3Uri> replaced) {
    boolean includes(S3Uri file) {
      return files == null ? location.contains(file) : files.contains(file);
    }
  }

  private static final int AT_ONCE = 8;

  private final List<S3Uri> nativeManifests = new ArrayList<>();

  /** The newest statement that replaces each folder. */
  private final Map<S3Uri, Statement> byReplaced = new HashMap<>();

  private final Map<S3Uri, List<Statement>> byFile = new HashMap<>();
  private final List<Statement> wholeFolders = new ArrayList<>();

  /** A file that cannot be read as a manifest is nobody's. */
  FolderManifests(List<S3Uri> objects, SourceContext context) {
    List<S3Uri> named = objects.stream().filter(ManifestReaders::mayListFiles).toList();
    for (Optional<Export> read :
        context.executor().map(named, AT_ONCE, uri -> read(uri, context))) {
      read.ifPresent(this::add);
    }
  }

  private static Optional<Export> read(S3Uri uri, SourceContext context) {
    try {
      return context
          .read(uri, null)
          .flatMap(content -> ManifestReaders.readList(content, context))
          .filter(Export.class::isInstance)
          .map(Export.class::cast);
    } catch (ExportRejectedException e) {
      return Optional.empty();
    }
  }

  private void add(Export export) {
    if (new NativeManifestReader().matchesName(export.uri())) {
      nativeManifests.add(export.uri());
    }
    for (ExportTable table : export.tables()) {
      Set<S3Uri> files =
          table.contents() instanceof TableContents.Listed listed
              ? Set.copyOf(listed.files())
              : null;
      Statement statement =
          new Statement(
              requireNonNull(export.order().watermark()),
              table.source(),
              files,
              table.location(),
              replacedBy(table));
      statement.replaced.forEach(
          folder ->
              byReplaced.merge(
                  folder,
                  statement,
                  BinaryOperator.maxBy(comparing(Statement::version, ExportVersion.ORDER))));
      if (files == null) {
        wholeFolders.add(statement);
      } else {
        files.forEach(
            file -> byFile.computeIfAbsent(file, unused -> new ArrayList<>(1)).add(statement));
      }
    }
  }

  /** The folders in which the export's files are the only ones. */
  private static List<S3Uri> replacedBy(ExportTable table) {
    if (!table.mode().replaces() || !(table.contents() instanceof TableContents.Listed listed)) {
      return List.of();
    }
    if (table.mode() == WriteMode.OVERWRITE && table.series() != Series.UNLOADS) {
      return List.of(table.location());
    }
    return listed.files().stream()
        .map(S3Uri::parent)
        .distinct()
        .map(folder -> partitionOf(folder, table))
        .distinct()
        .toList();
  }

  private static S3Uri partitionOf(S3Uri folder, ExportTable table) {
    boolean hasKeys = table.keys().stream().anyMatch(key -> key.value() == null);
    return Stream.iterate(
            folder,
            each -> table.location().contains(each) && !each.equals(table.location()),
            S3Uri::parent)
        .filter(TableFolder::isPartition)
        .findFirst()
        .orElse(hasKeys ? folder : table.location());
  }

  /** Those whose modes and checks a folder's publish goes without. */
  List<S3Uri> nativeManifests() {
    return nativeManifests;
  }

  /** Why these files are not one table's rows, if the manifests say so. */
  Optional<PublishException> refusalOf(Stream<S3Uri> files) {
    return byReplaced.isEmpty()
        ? Optional.empty()
        : files
            .flatMap(
                file ->
                    replacerOf(file).stream()
                        .map(
                            replacer ->
                                ErrorCode.LAYOUT_INVALID.reject(
                                    "%s leaves out or has replaced %s, which the folder would add to its rows. Remove whichever is out of date, the file or the manifest. Or publish the manifests, with backfill.",
                                    replacer.version.uri(), file)))
            .findFirst();
  }

  private Optional<Statement> replacerOf(S3Uri file) {
    return file.foldersAbove()
        .map(byReplaced::get)
        .filter(Objects::nonNull)
        .filter(
            replacer ->
                Stream.concat(byFile.getOrDefault(file, List.of()).stream(), wholeFolders.stream())
                    .noneMatch(
                        other ->
                            other.includes(file)
                                && (!other.source.isSameAs(replacer.source)
                                    || !other.version.isOlderThan(replacer.version))))
        .findFirst();
  }
}
