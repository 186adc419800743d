package io.gluepublisher.config;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion.VersionFlag;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** Checks that docs/routes.schema.json and the parser accept the same files. */
class RoutesSchemaTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A value of each JSON type, and one that suits each setting. */
  private static final String PROBES =
      """
      [null, true, 0, 1, 7, 101, 1.5, "", "1", "word", "all", "yes", "50%", "26h", "none", "iceberg",
       "trino", "ROW_LOSS", "day=date", "in/{table}", "x_{date}", "s3://lake/a/", [], ["word"], [1],
       ["trino", "spark"], ["ROW_LOSS"], ["day=date"], ["s3://lake/a/"], [["word"]], [{"a": "b"}],
       {"day": "date"}, {"day": ["date"]}]
      """;

  private final JsonNode schemaText;
  private final JsonSchema schema;

  RoutesSchemaTest() throws IOException {
    schemaText = JSON.readTree(new File("docs/routes.schema.json"));
    schema = JsonSchemaFactory.getInstance(VersionFlag.V202012).getSchema(schemaText);
  }

  @Test
  void bothKnowTheSameSettings() {
    assertThat(
            schemaText
                .requiredAt("/$defs/settings/properties")
                .propertyStream()
                .map(Map.Entry::getKey))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Setting.values())
                .filter(Setting::isRoutable)
                .map(Setting::toString)
                .toList());
  }

  @Test
  void bothJudgeEveryValueInEveryPlaceAlike() throws IOException {
    List<String> places =
        new ArrayList<>(
            List.of(
                "/version",
                "/defaults",
                "/routes",
                "/routes/web",
                "/$schema",
                "/x_own",
                "/mistake"));
    Stream.concat(
            Stream.of(Setting.values()).map(Setting::toString),
            Stream.of("location", "x_own", "mistake"))
        .forEach(key -> places.addAll(List.of("/defaults/" + key, "/routes/web/" + key)));
    List<String> disagreements = new ArrayList<>();

    for (String place : places) {
      for (JsonNode probe : JSON.readTree(PROBES)) {
        ObjectNode file =
            fields("version: 1, defaults: {}, routes: {web: {location: 's3://lake/web/'}}");
        int last = place.lastIndexOf('/');
        ((ObjectNode) file.at(place.substring(0, last))).set(place.substring(last + 1), probe);
        if (schema.validate(file).isEmpty() != parses(file.toString())) {
          disagreements.add(place + " = " + probe);
        }
      }
    }

    assertThat(disagreements).isEmpty();
  }

  @Test
  void bothOfferTheSameChoices() {
    Map<String, List<?>> choices =
        Map.of(
            "table_format/enum",
            List.of(TableFormat.values()),
            "schema_changes/enum",
            List.of(SchemaPolicy.values()),
            "engines/items/enum",
            List.of(Engine.values()));

    choices.forEach(
        (place, known) ->
            assertThat(
                    schemaText
                        .requiredAt("/$defs/settings/properties/" + place)
                        .valueStream()
                        .map(JsonNode::asText)
                        .filter(choice -> !Set.of("auto", "all", "", "null").contains(choice)))
                .containsExactlyInAnyOrderElementsOf(
                    known.stream().map(Object::toString).toList()));
  }

  @Test
  void bothAcceptTheExampleAndTheManualsFiles() throws IOException {
    List<String> files =
        new ArrayList<>(List.of(Files.readString(Path.of("docs/routes.example.yaml"))));
    for (String page : List.of("README.md", "docs/routes.md", "docs/migrating.md")) {
      Pattern.compile("(?s)```yaml\n(.*?)```")
          .matcher(Files.readString(Path.of(page)).replaceAll("(?m)^ {3}```", "```"))
          .results()
          .forEach(block -> files.add(block.group(1)));
    }

    assertThat(files)
        .hasSizeGreaterThan(3)
        .allSatisfy(
            file -> {
              assertThat(parses(file)).isTrue();
              assertThat(schema.validate(JSON.<JsonNode>valueToTree(new Yaml().load(file))))
                  .isEmpty();
            });
  }

  private static boolean parses(String text) {
    try {
      Routes routes = new RoutesParser("routes.yaml").parse(text.getBytes(UTF_8));
      return routes.unplaced().isEmpty()
          && routes.all().stream().allMatch(route -> route.mistake() == null);
    } catch (ExportRejectedException e) {
      return false;
    }
  }
}
