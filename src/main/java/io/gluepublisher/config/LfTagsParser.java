package io.gluepublisher.config;

import io.gluepublisher.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** Reads {@code lf_tags} from a routes file. */
final class LfTagsParser {
  private LfTagsParser() {}

  static List<String> itemsOf(Node node) {
    List<LfTag> tags = new ArrayList<>();
    RoutesParser.fieldsOf(node, Setting.LF_TAGS.toString())
        .forEach(
            (name, part) -> {
              switch (name) {
                case "database" -> tags.addAll(tagsOf(LfTag.Level.DATABASE, "*", part));
                case "tables", "columns" ->
                    RoutesParser.fieldsOf(part, "lf_tags' " + name)
                        .forEach(
                            (glob, own) ->
                                tags.addAll(
                                    tagsOf(
                                        LfTag.Level.valueOf(name.toUpperCase(Locale.ROOT)),
                                        glob,
                                        own)));
                default ->
                    throw RoutesParser.mistake(
                        "lf_tags has '%s'. Its keys are database, tables and columns.", name);
              }
            });
    return tags.stream().map(LfTag::text).toList();
  }

  private static List<LfTag> tagsOf(LfTag.Level level, String globs, Node node) {
    List<LfTag> tags = new ArrayList<>();
    RoutesParser.fieldsOf(node, "what lf_tags gives to '" + globs + "'")
        .forEach(
            (key, value) -> {
              String text = value instanceof ScalarNode scalar ? scalar.getValue() : "";
              if (Stream.of(globs, key, text)
                  .anyMatch(part -> part.isBlank() || part.matches("(?s).*[\n‘’“”„].*"))) {
                throw RoutesParser.mistake(
                    "lf_tags at line %d must give a key one value, as in {tier: gold}, on one line and with straight quotes.",
                    value.getStartMark().getLine() + 1);
              }
              for (String glob : globs.split(",", -1)) {
                tags.add(
                    new LfTag(
                        level,
                        new Glob(glob.strip()),
                        Field.normalize(key.strip()),
                        Field.normalize(text.strip())));
              }
            });
    return tags;
  }
}
