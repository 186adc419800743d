package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.commit.EventOutbox;
import io.gluepublisher.commit.Operation;
import io.gluepublisher.commit.TableTransaction;
import io.gluepublisher.commit.TableWrite;
import io.gluepublisher.commit.TagWrite;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.Route;
import io.gluepublisher.config.RouteArea;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.rollback.RollbackOperation;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.LegalNames;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.TableTags;
import io.gluepublisher.table.plan.AdditionalLocations;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.Precheck;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Plans the publish of one export's table under one name. */
final class PublishOperation implements Operation {
  private static final Pattern OUTER_SPACE = Pattern.compile("(?U)^\\s|\\s\\z");
  private static final Map<String, Class<?>> DOCUMENTS =
      Map.of(
          StateCodec.STATE,
          TableState.class,
          StateCodec.HISTORY,
          History.class,
          StateCodec.LOCATIONS,
          AdditionalLocations.StoredDigests.class,
          StateCodec.OUTBOX,
          EventOutbox.StoredEvents.class);

  /** What the tables of one export share. */
  record Shared(
      GlueDatabases databases,
      SharedLocations locations,
      EarlierCopies earlierCopies,
      TaggedDatabases tagged,
      FolderListings listings) {}

  private final RunContext context;
  private final Shared shared;
  private final TableScans scans;
  private final TableRequest given;

  /** Null unless the table follows its folder. */
  private final @Nullable FollowedFolder folder;

  private final TableTransaction transaction;

  /** As {@link #settle} found it; null while a rollback has to be finished. */
  private @Nullable Precheck found;

  private boolean isDryRun;

  PublishOperation(RunContext context, Shared shared, TableScans scans, TableRequest request) {
    this.context = context;
    this.shared = shared;
    this.scans = scans;
    this.given = request;
    this.folder = FollowedFolder.of(context, request).orElse(null);
    this.transaction = context.transaction(request.name(), shared.databases, this::read);
  }

  private Optional<CatalogTable> read() {
    return shared
        .databases
        .lookUp(name())
        .map(table -> repaired(context.recovered(name(), repaired(table))));
  }

  TableName name() {
    return given.name();
  }

  TableTransaction transaction() {
    return transaction;
  }

  /**
   * A dry run throws what a publish would, and its footers are kept for that publish. The report's
   * faults are those of partitions that are held back.
   */
  Report run(boolean dryRun) {
    GlueLimits.check(name());
    isDryRun = dryRun;
    Supplier<TableResult> once = () -> transaction.run(this, dryRun);
    return folder == null ? Report.of(once.get()) : folder.follow(once, dryRun);
  }

  /**
   * An overwrite with reset needs nothing that the table has stored, so nothing there can stop it.
   */
  private boolean startsAgain() {
    return given.settings().reset() && given.isOverwrite();
  }

  private CatalogTable repaired(CatalogTable table) {
    return startsAgain()
        ? table.withDefinition(
            table.definition().withParameters(all -> StateCodec.removeDamaged(all, DOCUMENTS)))
        : table;
  }

  @Override
  public Optional<TableResult> settle(@Nullable CatalogTable table) {
    Optional<PublishedTable> published = PublishedTable.of(name(), table);
    published.ifPresent(own -> requireSameRoute(own));
    found = null;
    if (!isDryRun
        && !startsAgain()
        && published.filter(PublishedTable::isRollingBack).isPresent()) {
      return Optional.empty();
    }
    Precheck precheck = Precheck.of(given, table);
    if (precheck instanceof Precheck.Done done && !lacksTags(done, requireNonNull(table))) {
      return Optional.of(done.result());
    }
    published.filter(unused -> !given.settings().reset()).ifPresent(context::requireRoutesFileOf);
    found = precheck;
    return Optional.empty();
  }

  private boolean lacksTags(Precheck.Done done, CatalogTable table) {
    return done.result().outcome() != Outcome.SKIPPED
        && given.tagsOf(table.definition()).areMissingFrom(table.definition());
  }

  /** No setting lets one team's export replace another's table. */
  private void requireSameRoute(PublishedTable table) {
    RouteArea own = given.settings().route();
    Route other = context.routeOf(table).orElse(null);
    if (own != null && other != null && !other.name().equals(own.name())) {
      throw ErrorCode.NAME_COLLISION.reject(
          "the table belongs to the route %s, and this export to the route %s. Give one of them other name patterns.",
          other.name(), own.name());
    }
  }

  @Override
  public Plan plan(@Nullable CatalogTable table) {
    if (found == null) {
      return RollbackOperation.finishing(context, PublishedTable.of(name(), table).orElseThrow());
    }
    Plan plan =
        found instanceof CurrentTable inGlue
            ? planRows(inGlue)
            : new Plan(((Precheck.Done) found).result(), null);
    if (table == null && plan.commit() == null) {
      return plan;
    }
    TableDefinition current = table == null ? TableDefinition.NONE : table.definition();
    TableTags tags =
        given.tagsOf(
            plan.commit() instanceof TableWrite write ? write.staged().definition() : current);
    // Where Lake Formation hides the name, the commit goes on only if the database is new.
    if ((given.settings().force() || tags.areMissingFrom(current))
        && !shared.databases.isHidden(name())) {
      shared.tagged.requireOwn(given);
    }
    return TagWrite.addedTo(plan, current, tags, given.settings().force());
  }

  private Plan planRows(CurrentTable inGlue) {
    Optional<PublishedTable> earlier =
        inGlue.exists()
            ? PublishedTable.of(name(), inGlue.table())
            : shared.earlierCopies.of(given);
    TableRequest request =
        earlier.map(own -> given.remembering(own.state().columns().excluded())).orElse(given);
    PublishAttempt attempt =
        new PublishAttempt(context, shared, scans, inGlue, earlier, startsAgain(), notesOnNames());
    if (folder != null) {
      return folder.plan(request, attempt);
    }
    return request.table().series() == Series.NONE || !inGlue.exists()
        ? attempt.plan(request)
        : new LaterRun(request, inGlue, attempt).plan();
  }

  private Findings notesOnNames() {
    Findings findings = new Findings();
    if (!LegalNames.isAscii(name().toString())) {
      findings.add(Rule.NON_ASCII_NAME, name());
    }
    if (given.isDated() && !given.isOverwrite()) {
      findings.add(Rule.PARTIAL_DATED_COPY, name());
    }
    if (given.settings().dryRun() && shared.databases.isHidden(name())) {
      findings.add(Rule.HIDDEN_BY_LAKE_FORMATION, name());
    }
    NameToken.of(given.table().source())
        .forEach(
            (token, name) -> {
              if (OUTER_SPACE.matcher(name).find() && given.settings().names().uses(token)) {
                findings.add(Rule.SPACES_AROUND_NAME, "'" + name + "'");
              }
            });
    return findings;
  }
}
