package io.gluepublisher.table.state;

import io.gluepublisher.source.export.ExportOrder;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.WriteMode;
import java.util.function.Supplier;

/**
 * The rule of ordering: which of a partition's files survive an export. It gives the same files in
 * whichever order exports arrive.
 *
 * @param watermarks the partition's after the export
 */
public record Ordering(ExportOrder export, Survivors survivors, PartitionWatermarks watermarks) {
  /** The files that a partition keeps. Unless it is superseded, the export's own join them. */
  public enum Survivors {
    /** A newer export has replaced the partition, so this one changes nothing. */
    SUPERSEDED,
    ALL,
    NEWER_APPENDS,
    NONE
  }

  /**
   * Applies the rule to one partition.
   *
   * @param epoch the table's. Watermarks from an earlier epoch are ignored, as are all of them when
   *     a folder is published by hand.
   */
  public static Ordering of(
      ExportOrder export, WriteMode mode, int epoch, PartitionWatermarks stored) {
    boolean counts = stored.epoch() == epoch && export instanceof ExportVersion;
    ExportVersion replaced = counts ? stored.replaced() : null;
    ExportVersion appended = counts ? stored.appended() : null;
    Survivors survivors;
    if (export.isOlderThan(replaced)) {
      survivors = Survivors.SUPERSEDED;
    } else if (mode == WriteMode.APPEND) {
      survivors = Survivors.ALL;
      appended = ExportVersion.newer(appended, export.watermark());
    } else {
      survivors = export.isOlderThan(appended) ? Survivors.NEWER_APPENDS : Survivors.NONE;
      appended = survivors == Survivors.NONE ? null : appended;
      replaced = mode == WriteMode.OVERWRITE ? null : export.watermark();
    }
    return new Ordering(
        export,
        survivors,
        new PartitionWatermarks(epoch, replaced, appended, stored.previousList()));
  }

  public boolean isSuperseded() {
    return survivors == Survivors.SUPERSEDED;
  }

  /** The surviving files. The ledger is asked for only if there can be any. */
  public FileLedger surviving(Supplier<FileLedger> ledger) {
    return switch (survivors) {
      case SUPERSEDED, ALL -> ledger.get();
      case NEWER_APPENDS -> ledger.get().newerThan(export);
      case NONE -> FileLedger.EMPTY;
    };
  }
}
