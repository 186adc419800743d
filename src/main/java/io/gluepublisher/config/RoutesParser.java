package io.gluepublisher.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads a routes file, as specified in docs/routes.schema.json. It takes each value as it was
 * typed, where YAML would make a number of {@code 2025.10} and nothing of {@code NULL}.
 */
public final class RoutesParser {

  private static final String LOCATION = "location";

  /** Aliases can multiply a small file's values. */
  private static final long MAX_VALUES = 1_000_000;

  private static final Pattern TYPOGRAPHIC_QUOTE = Pattern.compile("^[‘’“”„]|[‘’“”]$");
  private static final Pattern SPACE_IN_ITEM = Pattern.compile("[^,\\s] +[^,\\s]");

  private final String source;

  public RoutesParser(String source) {
    this.source = source;
  }

  public Routes parse(byte[] bytes) {
    try {
      Node root = compose(bytes);
      if (root == null) {
        throw mistake("it is empty. Start it with version: 1.");
      }
      if (valuesIn(root, new IdentityHashMap<>()) > MAX_VALUES) {
        throw mistake("its aliases stand for over a million values, or for themselves. Use fewer.");
      }
      return routesOf(root);
    } catch (ExportRejectedException e) {
      throw e.withSubject("the routes file " + source);
    }
  }

  private static @Nullable Node compose(byte[] bytes) {
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    try (Reader in = new UnicodeReader(new ByteArrayInputStream(bytes))) {
      StringWriter decoded = new StringWriter();
      in.transferTo(decoded);
      // Text that is copied from a web page has no-break spaces, which look like any other.
      String text = decoded.toString().replace('\u00a0', ' ');
      // JSON is YAML too, but for tabs between its values and the escape of a slash.
      return new Yaml(options)
          .compose(
              new StringReader(
                  text.strip().startsWith("{")
                      ? text.replace('\t', ' ').replace("\\/", "/")
                      : text));
    } catch (MarkedYAMLException e) {
      Mark at = e.getProblemMark();
      throw mistake(
          "it is not valid YAML or JSON at line %d, column %d: %s. Indent with spaces, put one after each colon, start comments with #, and put quotes around a value that starts with { or *, as in \"{schema}_raw\".",
          at.getLine() + 1, at.getColumn() + 1, e.getProblem());
    } catch (YAMLException e) {
      throw mistake("it cannot be read: %s. Check that it is plain UTF-8 text.", e.getMessage());
    } catch (RuntimeException e) {
      // SnakeYAML reports some malformed tags and escapes with Java's own exceptions.
      throw mistake(
          "it is not valid YAML or JSON: %s. Check each ! and backslash in it.", e.getMessage());
    } catch (IOException e) {
      throw mistake("it is not Unicode text. Save it as UTF-8.");
    }
  }

  private static long valuesIn(Node node, IdentityHashMap<Node, Long> counted) {
    // A node that is still being counted contains itself.
    Long known = counted.putIfAbsent(node, MAX_VALUES);
    if (known != null) {
      return known;
    }
    long count =
        Math.min(
            MAX_VALUES + 1,
            1 + childrenOf(node).mapToLong(child -> valuesIn(child, counted)).sum());
    counted.put(node, count);
    return count;
  }

  private static Stream<Node> childrenOf(Node node) {
    return node instanceof SequenceNode list
        ? list.getValue().stream()
        : node instanceof MappingNode map
            ? map.getValue().stream()
                .flatMap(field -> Stream.of(field.getKeyNode(), field.getValueNode()))
            : Stream.empty();
  }

  private Routes routesOf(Node root) {
    Map<String, Node> top = fieldsOf(root, "it");
    for (String key : top.keySet()) {
      if (!Set.of("version", "defaults", "routes", "$schema").contains(key)
          && !key.startsWith("x_")) {
        throw mistake(
            "'%s' is an unknown key. The keys at the top are version, defaults and routes.", key);
      }
    }
    if (!(top.get("version") instanceof ScalarNode version
        && version.getValue().matches("1(\\.0)?"))) {
      throw mistake("it must have version: 1, the only one that this release reads.");
    }
    ObjectNode defaults;
    try {
      defaults = settingsOf(fieldsOf(top.get("defaults"), "it"), Json.object());
    } catch (ExportRejectedException e) {
      throw e.withSubject("defaults");
    }
    List<Route> routes = new ArrayList<>();
    List<PublishException> unplaced = new ArrayList<>();
    for (Map.Entry<String, Node> route : fieldsOf(top.get("routes"), "routes").entrySet()) {
      try {
        routes.add(routeOf(route.getKey(), route.getValue(), defaults));
      } catch (ExportRejectedException e) {
        if (mayGuardColumns(route.getKey(), route.getValue())) {
          throw e.withSubject("route " + route.getKey())
              .withNote(
                  "It excludes columns or has tags, so no export is published until its folder is known.");
        }
        unplaced.add(inRoute(route.getKey(), e));
      }
    }
    List<Route> checked = routes.stream().map(route -> unlessAmbiguous(route, routes)).toList();
    Routes all = new Routes(source, defaults, checked, unplaced);
    Optional<Route> around = S3Uri.parse(source).flatMap(all::of);
    if (around.isPresent()) {
      throw mistake(
          "it lies inside the route %s, whose exporters could then steer the publisher. Store it outside all routes.",
          around.get().name());
    }
    return all;
  }

  private Route routeOf(String name, Node node, ObjectNode defaults) {
    S3Uri location = locationOf(node);
    try {
      Map<String, Node> fields = fieldsOf(node, "it");
      fields.remove(LOCATION);
      return new Route(name, location, settingsOf(fields, defaults), null);
    } catch (ExportRejectedException e) {
      return new Route(name, location, Json.object(), inRoute(name, e));
    }
  }

  /** Read first and by itself, so that any other mistake fails just the exports that lie there. */
  private static S3Uri locationOf(Node route) {
    List<NodeTuple> fields = route instanceof MappingNode mapping ? mapping.getValue() : List.of();
    String text =
        fields.stream()
            .filter(field -> LOCATION.equals(scalar(field.getKeyNode())))
            .map(field -> requireNonNullElse(scalar(field.getValueNode()), ""))
            .findFirst()
            .orElse("");
    if (text.isBlank()) {
      throw mistake(
          "at line %d it has no location of its own, only the keys %s. Add one, such as location: s3://bucket/path/, or check the spelling and the indentation.",
          route.getStartMark().getLine() + 1,
          fields.stream().map(field -> scalar(field.getKeyNode())).toList());
    }

    return S3Uri.parse(text.strip())
        .filter(uri -> !uri.key().contains("*"))
        .map(S3Uri::asFolder)
        .orElseThrow(
            () ->
                mistake(
                    "location is '%s'. It must be a folder such as s3://bucket/path/, with no wildcard.",
                    text));
  }

  private Route unlessAmbiguous(Route route, List<Route> all) {
    for (Route other : all) {
      if (other.location().equals(route.location()) && !other.name().equals(route.name())) {
        PublishException twice =
            mistake("location is also that of the route %s. Keep one.", other.name());
        return new Route(
            route.name(), route.location(), Json.object(), inRoute(route.name(), twice));
      }
    }
    return route;
  }

  private PublishException inRoute(String name, PublishException mistake) {
    return mistake.withSubject("the routes file " + source + ": route " + name);
  }

  /**
   * The fields' settings over the inherited ones, checked as a whole. A blank one unsets a
   * variable.
   */
  private ObjectNode settingsOf(Map<String, Node> fields, ObjectNode inherited) {
    ObjectNode all = inherited.deepCopy();
    fields.forEach(
        (key, node) -> {
          Setting setting = key.startsWith("x_") ? null : settingOf(key);
          if (setting != null && !isNull(node, setting)) {
            List<String> items =
                setting == Setting.LF_TAGS ? LfTagsParser.itemsOf(node) : itemsOf(setting, node);
            if (setting == Setting.EXCLUDE_COLUMNS || setting == Setting.LF_TAGS) {
              all.withArrayProperty(key).addAll(Json.array(items));
            } else {
              all.set(key, setting.isList() ? Json.array(items) : TextNode.valueOf(items.get(0)));
            }
          }
        });
    Settings unused = Settings.of(SettingValues.NONE.under(all));
    return all;
  }

  private static Setting settingOf(String key) {
    Setting setting = Setting.named(key).orElse(null);
    if (setting == null) {
      List<Setting> routable = Stream.of(Setting.values()).filter(Setting::isRoutable).toList();
      throw mistake("'%s' is not a setting. The file can set %s.", key, routable);
    }
    if (!setting.isRoutable()) {
      throw mistake("%s cannot be set in this file. Give it as a flag or a variable.", setting);
    }
    return setting;
  }

  private static List<String> itemsOf(Setting setting, Node node) {
    if (node instanceof SequenceNode list && setting.isList()) {
      return list.getValue().stream()
          .flatMap(
              item ->
                  isTypeMap(setting, item)
                      ? itemsOf(setting, item).stream()
                      : Stream.of(itemOf(setting, item)))
          .toList();
    }
    if (isTypeMap(setting, node)) {
      return ((MappingNode) node)
          .getValue().stream()
              .map(
                  key ->
                      itemOf(setting, key.getKeyNode()) + "=" + itemOf(setting, key.getValueNode()))
              .toList();
    }
    return SettingValues.itemsOf(setting, TextNode.valueOf(itemOf(setting, node))).toList();
  }

  private static boolean isTypeMap(Setting setting, Node node) {
    return node instanceof MappingNode && setting == Setting.PARTITION_KEY_TYPES;
  }

  /** A mistake of indentation makes a route of the key itself. */
  private static boolean mayGuardColumns(String name, Node route) {
    return Set.of(Setting.EXCLUDE_COLUMNS.toString(), Setting.LF_TAGS.toString()).contains(name)
        || childrenOf(route)
            .anyMatch(child -> mayGuardColumns(requireNonNullElse(scalar(child), ""), child));
  }

  private static String itemOf(Setting setting, Node node) {
    // YAML takes an unquoted {schema} for a map with one key.
    if (node instanceof MappingNode map
        && map.getValue().size() == 1
        && "".equals(scalar(map.getValue().get(0).getValueNode()))
        && map.getValue().get(0).getKeyNode() instanceof ScalarNode token) {
      return "{" + token.getValue() + "}";
    }
    String text = scalar(node);
    if (text == null) {
      throw mistake(
          "%s at line %d must be %s. Correct it, or quote it.",
          setting,
          node.getStartMark().getLine() + 1,
          setting.isList() ? "text or a list of texts" : "a single value");
    }
    return checkedText(setting, (ScalarNode) node);
  }

  /** Refuses what is valid YAML but would be a glob that matches nothing, and so hide no column. */
  private static String checkedText(Setting setting, ScalarNode node) {
    String text = node.getValue();
    int line = node.getStartMark().getLine() + 1;
    if (node.isPlain() && TYPOGRAPHIC_QUOTE.matcher(text).find()) {
      throw mistake("%s at line %d has typographic quotes. Use straight ones.", setting, line);
    }
    // YAML takes an unquoted !tmp_* for a tag, and drops it from the value.
    if (node.getTag().isSecondary()) {
      throw mistake(
          "%s at line %d starts with !, which YAML takes for a tag. Remove it, or quote the value.",
          setting, line);
    }
    if (!setting.isList()) {
      return text;
    }
    if (node.getScalarStyle() == ScalarStyle.LITERAL) {
      return text.strip().replace('\n', ',');
    }
    boolean joinsLines =
        node.getEndMark().getLine() + 1 > line && SPACE_IN_ITEM.matcher(text).find();
    if (joinsLines || (node.isPlain() && (text.contains(";") || text.contains("# ")))) {
      throw mistake(
          "%s at line %d reads as '%s'. Write a list as [a, b], with a space before a comment, or quote a single name.",
          setting, line, text.strip());
    }
    return text;
  }

  /** A null leaves a setting as it is. Exporters name folders NULL, so there it is text. */
  private static boolean isNull(Node node, Setting setting) {
    return node.getTag().equals(Tag.NULL)
        && !(setting == Setting.NULL_PARTITION_VALUES
            && Set.of("NULL", "Null").contains(requireNonNullElse(scalar(node), "")));
  }

  private static @Nullable String scalar(Node node) {
    return node instanceof ScalarNode scalar ? scalar.getValue() : null;
  }

  /** A map's fields, with those that {@code <<} merges in. */
  static Map<String, Node> fieldsOf(@Nullable Node node, String what) {
    Map<String, Node> fields = new LinkedHashMap<>();
    if (node == null || node.getTag().equals(Tag.NULL)) {
      return fields;
    }
    if (!(node instanceof MappingNode map)) {
      throw mistake(
          "%s must be a map of names to values, at line %d. Check the colons and the indentation.",
          what, node.getStartMark().getLine() + 1);
    }
    List<Node> merged = new ArrayList<>();
    for (NodeTuple field : map.getValue()) {
      String key = requireNonNullElse(scalar(field.getKeyNode()), "");
      if (field.getKeyNode().getTag().equals(Tag.MERGE)) {
        merged.addAll(
            field.getValueNode() instanceof SequenceNode several
                ? several.getValue()
                : List.of(field.getValueNode()));
      } else if (fields.put(key, field.getValueNode()) != null) {
        throw mistake(
            "%s is given a second time at line %d. Keep one.",
            key, field.getKeyNode().getStartMark().getLine() + 1);
      }
    }
    merged.stream()
        .distinct()
        .forEach(other -> fieldsOf(other, "what << merges").forEach(fields::putIfAbsent));
    return fields;
  }

  static PublishException mistake(String template, @Nullable Object... arguments) {
    return ErrorCode.SETTING_INVALID.reject(template, arguments);
  }
}
