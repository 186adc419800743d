package io.gluepublisher.scan;

import static java.util.Comparator.comparing;

import io.gluepublisher.aws.Services;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.scan.parquet.Footer;
import io.gluepublisher.scan.parquet.FooterParts;
import io.gluepublisher.scan.parquet.FooterReader;
import io.gluepublisher.scan.parquet.NotParquetException;
import io.gluepublisher.source.export.ExportVersion;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which of the other files in a table's folders harm a format that reads whole folders.
 */
record StrayChecks(Services aws, TableRequest request, FooterReader footers, ScannedFiles found) {
  private static final int MAX_OLDER_FILES_CHECKED = 3;

  /**
   * Earlier files stay in an append, but one that is not Parquet would fail every query. Those that
   * came since the last publish are read, and of the rest only a few whose names suggest another
   * format, so the cost stays bounded.
   */
  void findNotParquet(List<StoredObject> unlisted, @Nullable ExportVersion latest) {
    List<StoredObject> data =
        unlisted.stream()
            .filter(object -> object.isDataIn(object.uri().parent()))
            .sorted(comparing(StoredObject::uri))
            .toList();
    Stream<StoredObject> recent =
        data.stream().filter(object -> latest == null || latest.isStoredBefore(object));
    Stream<StoredObject> suspect =
        data.stream()
            .filter(object -> !NotParquetException.isNamedParquet(object.uri()))
            .sorted(comparing(object -> !object.uri().name().contains(".")))
            .limit(MAX_OLDER_FILES_CHECKED);
    aws.executor()
        .forEach(Stream.concat(recent, suspect).distinct().toList(), this::checkIsParquet);
  }

  private void checkIsParquet(StoredObject object) {
    try {
      footerOf(object);
    } catch (NotParquetException e) {
      if (NotParquetException.isNamedParquet(object.uri())) {
        throw e.at(object.uri());
      }
      found.addStray(new StrayFile(object, StrayFile.Reason.NOT_PARQUET, ""));
    }
  }

  /** An unlisted or uncommitted file with no rows changes no query's result. */
  void dropThoseWithNoRows(FileLayout layout) {
    List<S3Uri> folders =
        locationsOf(layout).filter(folder -> !found.straysIn(folder).isEmpty()).toList();
    aws.executor().forEach(folders, this::dropThoseWithNoRows);
  }

  private void dropThoseWithNoRows(S3Uri folder) {
    List<StoredObject> strays =
        found.straysIn(folder).stream()
            .filter(
                stray ->
                    stray.reason() == StrayFile.Reason.UNLISTED
                        || stray.reason() == StrayFile.Reason.UNCOMMITTED)
            .map(StrayFile::object)
            .sorted(comparing(StoredObject::size).reversed())
            .toList();
    // One stray is enough to refuse the folder, and the largest is the likeliest to have rows.
    if (!strays.isEmpty() && dropIfNoRows(strays.get(0))) {
      aws.executor().forEach(strays.subList(1, strays.size()), this::dropIfNoRows);
    }
  }

  private boolean dropIfNoRows(StoredObject object) {
    try {
      if (footerOf(object).rows() == 0) {
        found.removeStray(object.uri());
      }
    } catch (NotParquetException | ExportRejectedException e) {
      // A file that cannot be read may have rows, so it stays a stray.
    }
    return !found.isStray(object.uri());
  }

  private Stream<S3Uri> locationsOf(FileLayout layout) {
    return layout.groupsOrRoot().stream()
        .flatMap(group -> group.location(request.keepsFolders()).stream());
  }

  private Footer footerOf(StoredObject object) throws NotParquetException {
    aws.deadline().check();
    return footers.read(object, FooterParts.SCHEMA);
  }
}
