package io.gluepublisher.operation;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.commit.TableTransaction;
import io.gluepublisher.commit.UndoStore;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.AllowedLocations;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.Route;
import io.gluepublisher.config.Routes;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.source.SourceContext;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.TableOwner;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What every step of a publish shares. It is built once the invocation's settings are known. */
public final class RunContext {
  private final ClientFactory clientFactory;
  private final BoundedExecutor executor;
  private final Settings settings;
  private final Deadline deadline;
  private final RoutesCache routesCache;

  /** The context that this one was made from for a route; else this one. */
  private final RunContext unrouted;

  private final Map<Optional<String>, RunContext> byRoute = new ConcurrentHashMap<>();
  private @Nullable Routes routes;
  private ClientFactory.@Nullable Clients clients;

  public RunContext(
      ClientFactory clientFactory, BoundedExecutor executor, Settings settings, Deadline deadline) {
    this(clientFactory, executor, settings, deadline, new RoutesCache(), null);
  }

  private RunContext(
      ClientFactory clientFactory,
      BoundedExecutor executor,
      Settings settings,
      Deadline deadline,
      RoutesCache routesCache,
      @Nullable RunContext unrouted) {
    this.routesCache = routesCache;
    this.unrouted = unrouted == null ? this : unrouted;
    this.clientFactory = clientFactory;
    this.executor = executor;
    this.settings = settings;
    this.deadline = deadline;
  }

  /** The same, with the routes file that earlier invocations have read. */
  public RunContext sharing(RoutesCache cache) {
    return new RunContext(clientFactory, executor, settings, deadline, cache, null);
  }

  /** The same, in no route, with the same version of the routes file and another deadline. */
  public RunContext until(Deadline other) {
    return with(unrouted.settings, other);
  }

  public RunContext asDryRun() {
    return with(unrouted.settings.asDryRun(), deadline);
  }

  private RunContext with(Settings changed, Deadline other) {
    RunContext copy = new RunContext(clientFactory, executor, changed, other, routesCache, null);
    copy.routes = routes().orElse(null);
    return copy;
  }

  /** Empty without the setting {@code config}. One invocation sees one version of the file. */
  public Optional<Routes> routes() {
    String source = settings.config();
    return source == null ? Optional.empty() : Optional.of(unrouted.read(source));
  }

  private synchronized Routes read(String source) {
    if (routes == null) {
      // The routes choose among the credentials file's entries, so the default credentials read
      // them.
      routes =
          routesCache.get(
              source,
              settings,
              clock(),
              () ->
                  clientFactory
                      .open(Settings.of(SettingValues.NONE, settings.formats()), deadline)
                      .storage());
    }
    return routes;
  }

  /**
   * The context for a route's exports and tables. It throws the mistake of a route that has one.
   */
  public RunContext in(Route route) {
    return unrouted.derived(
        Optional.of(route.name()), base -> base.inRoute(routes().orElseThrow(), route));
  }

  /** The context for an export. Empty if there are routes, and none holds it. */
  public Optional<RunContext> forExport(S3Uri export) {
    Routes all = routes().orElse(null);
    if (all == null) {
      return Optional.of(this);
    }
    Optional<Route> route = all.of(export);
    if (route.isEmpty() && !all.unplaced().isEmpty()) {
      throw PublishException.of(all.unplaced());
    }
    return route.map(this::in);
  }

  /** The same, for an export that someone has named. */
  public RunContext requireRoute(S3Uri export) {
    return forExport(export)
        .orElseThrow(
            () ->
                ErrorCode.LOCATION_NOT_ALLOWED.reject(
                    "%s is in no route of %s. Add one for it, or name a folder inside one.",
                    export, settings.config()));
  }

  /** The context for a table: its route's or, if it is in none, the file's defaults. */
  public RunContext forTable(PublishedTable table) {
    return routes()
        .map(all -> table.origin().flatMap(all::of).map(this::in).orElseGet(this::withDefaults))
        .orElse(this);
  }

  /** What the table remembers, and what the settings exclude under any of its names. */
  public ColumnExclusions exclusionsOf(PublishedTable table) {
    SourceTable source = table.state().source();
    Map<NameToken, String> tokens =
        Map.of(
            NameToken.SCHEMA,
            source.schema(),
            NameToken.TABLE,
            source.table(),
            NameToken.DATABASE,
            requireNonNullElse(source.database(), ""));
    Optional<TableName> latest =
        UnexpectedErrors.catching(
            () ->
                Optional.ofNullable(settings.names().latestSchema())
                    .map(pattern -> new TableName(pattern.resolve(tokens), table.name().table())),
            fault -> Optional.empty());
    return settings
        .filter()
        .exclusionsOf(source, Stream.concat(Stream.of(table.name()), latest.stream()).toList())
        .remembering(table.state().columns().excluded());
  }

  /**
   * Refuses to change a route's table without its routes file, or a copy that has the same route.
   */
  public void requireRoutesFileOf(PublishedTable table) {
    TableOwner.RouteName owner = table.state().owner().route();
    if (owner != null
        && !owner.file().equals(settings.config())
        && routes()
            .flatMap(all -> table.origin().flatMap(all::of))
            .filter(route -> route.name().equals(owner.name()))
            .isEmpty()) {
      throw ErrorCode.TABLE_NOT_OWNED.reject(
          "the table belongs to the route %s of %s, and changes only under its settings. Give that file as config, or publish with reset to free the table.",
          owner.name(), owner.file());
    }
  }

  /** The context for what belongs to no one route. */
  public RunContext withDefaults() {
    return routes()
        .map(all -> unrouted.derived(Optional.empty(), base -> base.withDefaults(all)))
        .orElse(this);
  }

  private RunContext derived(Optional<String> route, UnaryOperator<Settings> change) {
    return byRoute.computeIfAbsent(
        route,
        unused ->
            new RunContext(
                clientFactory, executor, change.apply(settings), deadline, routesCache, this));
  }

  public BoundedExecutor executor() {
    return executor;
  }

  public Settings settings() {
    return settings;
  }

  public Deadline deadline() {
    return deadline;
  }

  public TimeSource clock() {
    return deadline.clock();
  }

  public S3Storage storage() {
    return clients().storage();
  }

  public GlueCatalog glue() {
    return clients().glue();
  }

  public Services aws() {
    return new Services(storage(), glue(), executor, deadline);
  }

  /** Under {@code metadata_location} or, if that is not set, where the table's location shows. */
  public @Nullable MetadataFolders metadataFoldersOf(TableName name, TableDefinition table) {
    return settings.metadataFoldersOf(name).or(() -> MetadataFolders.of(name, table)).orElse(null);
  }

  /** For a change or a check that brings no export. */
  public FormatContext formatContext(
      TableName name, TableDefinition table, FolderListings listings) {
    return new FormatContext(
        aws(), metadataFoldersOf(name, table), listings, new Findings(), false);
  }

  public UndoStore undoStore(TableName name, TableDefinition table) {
    return new UndoStore(storage(), metadataFoldersOf(name, table));
  }

  /**
   * The table with the state that an engine has dropped from Glue. Its route, which may set {@code
   * metadata_location}, is not known before that is.
   */
  public CatalogTable recovered(TableName name, CatalogTable table) {
    return settings.metadataLocation() == null && settings.config() == null
        ? table
        : TableFormats.withRecoveredState(
            storage(), name, table, settings.metadataFoldersOf(name).orElse(null));
  }

  public TableTransaction transaction(TableName name) {
    return transaction(
        name,
        new GlueDatabases(glue()),
        () ->
            new GlueTables(glue())
                .get(name)
                .filter(table -> !table.isLink())
                .map(table -> recovered(name, table)));
  }

  public TableTransaction transaction(
      TableName name, GlueDatabases databases, Supplier<Optional<CatalogTable>> reader) {
    return new TableTransaction(
        aws(),
        name,
        databases,
        reader,
        table -> undoStore(name, table),
        settings.dryRun() ? null : clients().events());
  }

  /** Opened on first use, so an event for a data file costs no call, not even for credentials. */
  private synchronized ClientFactory.Clients clients() {
    if (clients == null) {
      clients = clientFactory.open(settings, deadline);
    }
    return clients;
  }

  /** The folder to publish if none is named: {@code sub_path} in the storage entry's directory. */
  public Optional<S3Uri> defaultFolder() {
    if (settings.auth().file() == null && settings.auth().secret() == null) {
      return Optional.empty();
    }
    String below = S3Uri.trimSlashes(requireNonNullElse(settings.subPath(), ""));
    return Optional.ofNullable(clients().directory())
        .map(directory -> directory.child(below).asFolder());
  }

  public AllowedLocations allowedFor(S3Uri export) {
    if (!settings.allowedLocations().isEmpty()) {
      return new AllowedLocations(
          settings.allowedLocations(), true, settings.route(), clients().directory());
    }
    S3Uri directory = clients().directory();
    return new AllowedLocations(
        List.of(requireNonNullElse(directory, new S3Uri(export.bucket(), ""))),
        directory != null,
        settings.route(),
        directory);
  }

  public SourceContext sourceFor(S3Uri export, boolean isNotified) {
    return new SourceContext(storage(), executor, allowedFor(export), settings, isNotified);
  }
}
