package io.gluepublisher.format.hive;

import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.export.FormatName;
import io.gluepublisher.format.GluePartitionedTable;
import io.gluepublisher.format.LocationStrategy;
import io.gluepublisher.format.OpenTable;
import io.gluepublisher.format.StoredGlueTable;
import io.gluepublisher.format.StoredTable;
import io.gluepublisher.format.TableFormat;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.rules.Cure;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.ReadPath;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.storage.S3Uri;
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
  public OpenTable open(
      PublishContext context, TableRequest request, CurrentTable current, Findings findings) {
    LocationStrategy folders = new FolderLocations(context.storage(), request, current, findings);
    return new GluePartitionedTable(context, request, current, name(), folders, findings);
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

  @Override
  public StoredTable stored(PublishContext context, PublishedTable table) {
    return new StoredGlueTable(context, table, new StoredFolders(context, table));
  }
}
