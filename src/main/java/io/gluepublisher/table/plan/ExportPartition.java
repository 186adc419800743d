package io.gluepublisher.table.plan;

import io.gluepublisher.scan.ExportFile;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.FileLedger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A partition of the export, under the table's typed keys.
 *
 * @param values as Glue would store them
 * @param canonicalValues the same for every spelling of those values
 */
public record ExportPartition(
    List<String> values, List<String> canonicalValues, PartitionSummary summary) {
  public Map<String, FileLedger.Entry> ledgerEntries(Export export) {
    Map<String, FileLedger.Entry> entries = new HashMap<>();
    for (ExportFile file : summary.files()) {
      FileLedger.Size size = FileLedger.Size.of(file.rows(), file.object());
      entries.put(file.uri().toString(), new FileLedger.Entry(export.order().watermark(), size));
    }
    return entries;
  }

  public FileDigest digest() {
    return FileDigest.of(summary.files().stream().map(ExportFile::object));
  }
}
