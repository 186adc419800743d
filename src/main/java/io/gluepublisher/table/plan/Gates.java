package io.gluepublisher.table.plan;

import io.gluepublisher.config.SourceFilter;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Cure;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.schema.rules.Verdict;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Refuses a planned publish that would give wrong rows or lose rows.
 *
 * @param hasLostReplacedFiles whether files of the rows that it replaces are already gone or
 *     rewritten
 * @param otherFormats those that the table could get instead
 */
public record Gates(
    ExportPlan plan,
    BooleanSupplier hasLostReplacedFiles,
    Supplier<List<TableFormat>> otherFormats,
    Findings findings) {
  /** A smaller table can halve on an ordinary day. */
  private static final long MIN_ROWS_TO_HALVE = 1000;

  static void requireExpectedRows(TableRequest request, TableScan scan) {
    Long expected = request.table().annotations().expectedRows();
    // A file that is missing or broken is reported by itself, unless its partition is superseded.
    boolean isComplete =
        scan.partitions().stream().allMatch(partition -> partition.fault() == null);
    long found = scan.statistics().rows();
    if (expected != null && isComplete && expected != found) {
      throw ErrorCode.ROW_COUNT_MISMATCH.reject(
          "expected_rows is %d, but the footers of the export's files count %d. Export the table again, or correct the manifest.",
          expected, found);
    }
  }

  /**
   * A replay is judged only if it adds to the table, as it can under other settings, or its files
   * have changed.
   */
  public void requireRightRows(Verdict verdict, boolean addsToTable) {
    boolean hasOtherFiles =
        Stream.of(Rule.FILE_STORED_AGAIN, Rule.LATER_FILE).anyMatch(findings::has);
    boolean isJudged =
        plan.isRefusable() || (plan.current().isReplay() && (addsToTable || hasOtherFiles));
    if (isJudged && verdict.refuses()) {
      String refusal =
          verdict.refusal(
              SourceFilter.nameOf(plan.request().table().source()),
              plan.columns().table().names(),
              otherFormats.get());
      throw verdict.mayPassLater() && plan.scan().grace().isActive()
          ? ErrorCode.MISREAD_REFUSED.retry(
              "%s The manifest is under 15 minutes old, so a retry may succeed.", refusal)
          : ErrorCode.MISREAD_REFUSED.reject("%s", refusal);
    }
    if (plan.isRefusable()) {
      verdict.enforceStrict();
    }
  }

  public void checkLoss(RowCounts rows) {
    TableRequest request = plan.request();
    // A stream's rows are gone with their files, and a refusal would leave the table pointing at
    // those.
    if (request.isStreamed()
        && (request.settings().streams() || request.export().claims(Export.Claim.ROW_COUNT))) {
      return;
    }
    Long replaced = rows.replaced();
    if (plan.isRefusable() && !request.settings().reset()) {
      BigDecimal limit = request.settings().maxRowLoss();
      if (limit == null) {
        requireNoGreatLoss(rows);
      } else if (replaced == null) {
        findings.add(Rule.ROW_LOSS_UNKNOWN, request.name());
      } else {
        requireWithin(limit, replaced, rows.replacing());
      }
    }
    if (replaced != null && 2 * rows.replacing() < replaced) {
      findings.add(Rule.ROW_LOSS, request.name(), replaced + " rows become " + rows.replacing());
    }
  }

  private void requireNoGreatLoss(RowCounts rows) {
    Long replaced = rows.replaced();
    // Newer exports may have replaced some of a late overwrite's own rows, which is no loss.
    long replacing =
        plan.request().isOverwrite() ? plan.scan().statistics().rows() : rows.replacing();
    boolean isGreat =
        replacing == 0
            ? !Objects.equals(replaced, 0L)
            : replaced != null && replaced >= MIN_ROWS_TO_HALVE && 2 * replacing < replaced;
    if (isGreat && !isVouchedFor() && !isShownAlready() && !hasLostReplacedFiles.getAsBoolean()) {
      throw ErrorCode.ROW_LOSS_REFUSED.reject(
          "the export would replace %s rows with %d. Check the export. If it is right, give its expected_rows in a manifest, or publish it once with max_row_loss=100.",
          replaced == null ? "the table's" : replaced, replacing);
    }
  }

  private boolean isVouchedFor() {
    ExportTable table = plan.request().table();
    return plan.request().export().claims(Export.Claim.ROW_COUNT)
        || table.annotations().expectedRows() != null
        || (table.contents() instanceof TableContents.Listed listed && listed.files().isEmpty());
  }

  /** Another tool's table over the export's own folder, whatever its count says. */
  private boolean isShownAlready() {
    return !plan.current().isOurs()
        && plan.current()
            .definition()
            .storage()
            .folder()
            .filter(plan.request().table().location()::equals)
            .isPresent();
  }

  private void requireWithin(BigDecimal limit, long replaced, long replacing) {
    BigDecimal lostPercent = BigDecimal.valueOf(replaced - replacing).movePointRight(2);
    if (lostPercent.compareTo(limit.multiply(BigDecimal.valueOf(replaced))) > 0) {
      throw ErrorCode.ROW_LOSS_REFUSED.reject(
          "the export would replace %d rows with %d, a loss of %s%%, and max_row_loss is %s%%.%s Check the export. If it is right, publish it once with max_row_loss=100.",
          replaced,
          replacing,
          lostPercent
              .divide(BigDecimal.valueOf(replaced), 1, RoundingMode.UP)
              .stripTrailingZeros()
              .toPlainString(),
          limit.toPlainString(),
          isShownAlready() || hasLostReplacedFiles.getAsBoolean()
              ? " The loss is already live: files of the table's rows are gone or rewritten."
              : "");
    }
  }

  /** Refuses what is known to be misread before the table is staged, whatever cures it gets. */
  public void requireReadableFiles() {
    requireRightRows(
        findings.judge(plan.settings().rules(), plan.format(), EnumSet.allOf(Cure.class)), false);
  }
}
