package io.gluepublisher.scan;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.scan.parquet.Footer;
import io.gluepublisher.scan.parquet.FooterTraits;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.MissingFileGrace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Collects what a scan learns of each file, from any thread, and sums it up by partition. */
final class ScannedFiles {

  private final Map<S3Uri, ExportFile> files = new ConcurrentHashMap<>();
  private final Map<S3Uri, PublishException> faults = new ConcurrentHashMap<>();
  private final NavigableMap<S3Uri, StrayFile> strays = new ConcurrentSkipListMap<>();

  void add(StoredObject object, Footer footer) {
    files.put(object.uri(), new ExportFile(object, footer));
  }

  void addFault(S3Uri file, PublishException fault) {
    faults.put(file, fault);
  }

  void addStray(StrayFile stray) {
    strays.put(stray.object().uri(), stray);
  }

  void removeStray(S3Uri file) {
    strays.remove(file);
  }

  /** Whether the file proved to be Parquet, or is at fault for not being so. */
  boolean isData(S3Uri file) {
    return files.containsKey(file) || faults.containsKey(file);
  }

  boolean hasNoRows(S3Uri file) {
    ExportFile read = files.get(file);
    return read != null && read.rows() == 0;
  }

  boolean isStray(S3Uri file) {
    return strays.containsKey(file);
  }

  /** What engines would read in a folder beside the export's files. */
  List<StrayFile> straysIn(S3Uri folder) {
    return strays.tailMap(folder).values().stream()
        .takeWhile(stray -> folder.contains(stray.object().uri()))
        .filter(stray -> FileRole.isReadIn(folder, stray.object()))
        .toList();
  }

  /**
   * The first file with each schema and traits. A file with no rows counts only if none has any, as
   * its writer may have guessed its types.
   */
  private static List<TableScan.FileSchema> schemasOf(List<PartitionSummary> partitions) {
    List<ExportFile> all =
        partitions.stream().flatMap(partition -> partition.files().stream()).toList();
    boolean hasRows = all.stream().anyMatch(file -> file.rows() > 0);
    // Files share one instance of their traits, which belongs to one schema.
    Set<FooterTraits> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return all.stream()
        .filter(file -> (file.rows() > 0 || !hasRows) && seen.add(file.footer().traits()))
        .map(
            file ->
                new TableScan.FileSchema(
                    file.uri(), file.footer().schema(), file.footer().traits()))
        .toList();
  }

  TableScan summarize(FileLayout layout, boolean keepsFolders, MissingFileGrace grace) {
    List<PartitionSummary> partitions = new ArrayList<>();
    Map<String, Integer> codecs = new TreeMap<>();
    for (FileLayout.PartitionFiles group : layout.groupsOrRoot()) {
      List<ExportFile> readable =
          group.files().stream().map(files::get).filter(Objects::nonNull).toList();
      readable.forEach(read -> codecs.merge(read.footer().codec(), 1, Integer::sum));
      Optional<S3Uri> location = group.location(keepsFolders);
      partitions.add(
          new PartitionSummary(
              group.values(),
              group.folder(),
              location.orElse(null),
              readable,
              location.map(this::straysIn).orElse(List.of()),
              PartitionSummary.worst(group.files().stream().map(faults::get)).orElse(null)));
    }
    codecs.remove("");
    String codec =
        codecs.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(null);
    return new TableScan(
        layout.root(),
        layout.keys(),
        partitions,
        schemasOf(partitions),
        codec,
        grace,
        List.copyOf(strays.values()));
  }
}
