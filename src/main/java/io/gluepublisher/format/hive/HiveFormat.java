package io.gluepublisher.format.hive;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.GlueTable;
import io.gluepublisher.format.TableFormat;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.rules.Cure;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.ReadPath;
import io.gluepublisher.source.export.FormatName;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.plan.CurrentTable;
import java.util.Set;

/** A Hive table points at the export's own folders, and shows every file in them. */
public final class HiveFormat implements TableFormat {
  @Override
  public FormatName name() {
    return new FormatName("hive");
  }

  @Override
  public boolean pointsAtFolders() {
    return true;
  }

  @Override
  public ReadPath readPath() {
    return ReadPath.HIVE;
  }

  @Override
  public ScanOptions scanOptions() {
    return new ScanOptions(true, false);
  }

  @Override
  public StorageFormat storageFormat() {
    return StorageFormat.PARQUET;
  }

  @Override
  public FormatTable open(FormatContext context, CurrentTable current) {
    return new GlueTable(context, current, this, new HiveFolders(context));
  }

  /** Whether a new table would show exactly the export's files. */
  public static boolean showsExactly(TableRequest request, TableScan scan) {
    Findings findings = new Findings();
    FolderChecks checks = new FolderChecks(request, findings);
    for (PartitionSummary partition : scan.partitions()) {
      S3Uri location = partition.location();
      if (location == null
          || !request.allowed().allowsAllOf(location)
          || !checks.check(partition, location, true, false).isEmpty()) {
        return false;
      }
    }
    // A symlink table would not help Doris, which cannot read one.
    return !request.table().isNamedByFile()
        && !findings
            .judge(request.settings().rules(), ReadPath.HIVE, Set.of(Cure.values()))
            .refuses();
  }
}
