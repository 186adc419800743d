package io.gluepublisher.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.event.ruler.Machine;
import software.amazon.event.ruler.MachineComplexityEvaluator;

class SeveralLocationsTest {
  private static final List<String> SUFFIXES =
      List.of("", "2", "3", "4", "5", "6", "7", "8", "9", "10");

  /** Location N is the folder teamN/ of the bucket lakeN. */
  private static Map<String, String> tenLocations() {
    Map<String, String> parameters = new HashMap<>(Map.of("PublishOnSuccessMarker", "true"));
    for (String n : SUFFIXES) {
      parameters.put("ExportBucket" + n, "lake" + n);
      parameters.put("ExportPrefix" + n, "team" + n + "/");
    }
    return parameters;
  }

  /** Ten locations and a routes file with the longest names allowed, and every optional right. */
  private static Template largest(String onFiles) {
    Map<String, String> parameters = tenLocations();
    parameters.put("PublishOnFiles", onFiles);
    for (String n : SUFFIXES) {
      parameters.put("ExportBucket" + n, "b".repeat(63 - n.length()) + n);
      parameters.put("ExportPrefix" + n, "p".repeat(maxLength("ExportPrefix" + n) - 1) + "/");
    }
    String key = "arn:aws:kms:ap-southeast-2:123456789012:key/" + "k".repeat(36);
    parameters.putAll(
        Map.of(
            "Config",
            "s3://lake/" + "c".repeat(maxLength("Config") - 10),
            "AllowDrop",
            "true",
            "DatabasePrefix",
            "company_lake_",
            "MetadataLocationBucket",
            "m".repeat(63),
            "MetadataKeyArn",
            key,
            "CatalogKeyArn",
            key,
            "DecryptKeyArns",
            String.join(",", Collections.nCopies(10, key))));
    parameters.putAll(
        Map.of(
            "AuthSecretArn",
            "arn:aws:secretsmanager:ap-southeast-2:123456789012:secret:lake-a1B2c3",
            "AssumedRoleArns",
            "arn:aws:iam::210987654321:role/Publish",
            "EventBusArn",
            "arn:aws:events:ap-southeast-2:123456789012:event-bus/lake",
            "VpcSubnetIds",
            "subnet-0a",
            "AllowTagging",
            "true"));
    return new Template(parameters);
  }

  private static int maxLength(String parameter) {
    return Template.SOURCE.requiredAt("/Parameters/" + parameter + "/MaxLength").asInt();
  }

  @Test
  void eachLocationsManifestsAreDeliveredOnceAndNoOthers() {
    EventFilter filter = new EventFilter(new Template(tenLocations()));

    for (String n : SUFFIXES) {
      String own = "team" + n + "/";
      assertThat(EventFilterTest.MANIFESTS)
          .allMatch(name -> filter.deliveries("lake" + n, own + name) == 1);
      assertThat(filter.deliveries("lake" + n, own + "a/b/_SUCCESS")).isOne();
      assertThat(filter.deliveries("lake" + n, own + "a/part-0.parquet")).isZero();
    }
    assertThat(filter.deliveries("pond", "team/_manifest.json")).isZero();
  }

  @Test
  void theRoleAndTheFunctionReachJustThoseLocations() {
    Template template = new Template(tenLocations());

    assertThat(template.variables().get("GLUE_PUBLISHER_ALLOWED_LOCATIONS").split(",", -1))
        .containsExactlyElementsOf(each("s3://lakeN/teamN/"));
    assertThat(
            allowing(template, "s3:GetObjectVersion")
                .flatMap(it -> IamRoleTest.texts(it.get("Resource"))))
        .containsExactlyElementsOf(each("arn:aws:s3:::lakeN/teamN/*"));
    assertThat(
            allowing(template, "s3:ListBucket")
                .filter(it -> it.has("Condition"))
                .map(
                    it ->
                        it.get("Resource").asText()
                            + " "
                            + it.at("/Condition/StringLike/s3:prefix").asText()))
        .containsExactlyElementsOf(each("arn:aws:s3:::lakeN teamN/*"));
  }

  @Test
  void theRoleReadsTheRoutesFileAndNothingBesideIt() {
    assertThat(
            IamRoleTest.statements(new Template(Map.of("Config", "s3://admin/lake/routes.yaml")))
                .filter(it -> it.toString().contains("admin")))
        .singleElement()
        .satisfies(
            it -> {
              assertThat(it.get("Action").asText()).isEqualTo("s3:GetObject");
              assertThat(it.get("Resource").asText())
                  .isEqualTo("arn:aws:s3:::admin/lake/routes.yaml");
            });
  }

  @Test
  void everyRuleCanQueueWhatItCannotDeliver() {
    Template template = largest("false");

    assertThat(template.properties("FailedEventsPolicy").findValue("aws:SourceArn"))
        .hasSameSizeAs(template.all("AWS::Events::Rule"))
        .doesNotHaveDuplicates();
    assertThat(template.all("AWS::Events::Rule"))
        .allMatch(
            rule -> rule.at("/Targets/0/DeadLetterConfig/Arn").asText().equals("failedevents.arn"));
  }

  @Test
  void theRulesFitEventBridge() throws IOException {
    for (Template template :
        List.of(
            largest("false"),
            new Template(Map.of("ExportBucket2", "pond", "PublishOnSuccessMarker", "true")))) {
      List<String> patterns = new EventFilter(template).patterns();
      // A bus takes 30 rules with wildcards.
      assertThat(patterns).hasSize(1);
      for (String pattern : patterns) {
        Machine machine = Machine.builder().build();
        machine.addRule("rule", pattern);
        assertThat(machine.evaluateComplexity(new MachineComplexityEvaluator(100)))
            .as(pattern)
            .isLessThan(10);
        assertThat(pattern).hasSizeLessThan(2048);
      }
    }
  }

  @Test
  void thePoliciesFitTheRoleAndTheVariablesFitTheFunction() {
    Template template = largest("true");
    // The stack's own resources have short names here, and ARNs of about 120 characters when
    // deployed.
    int forOwnArns = 5 * 120;

    assertThat(IamRoleTest.documents(template).mapToInt(policy -> policy.toString().length()).sum())
        .isLessThan(10_240 - forOwnArns);
    // Some room stays for name patterns and filters.
    assertThat(
            template.properties("PublishFunction").requiredAt("/Environment/Variables").toString())
        .hasSizeLessThan(4096 - 400);
  }

  private static List<String> each(String form) {
    return SUFFIXES.stream().map(n -> form.replace("N", n)).toList();
  }

  private static Stream<JsonNode> allowing(Template template, String action) {
    return IamRoleTest.statements(template)
        .filter(it -> IamRoleTest.texts(it.get("Action")).anyMatch(action::equals));
  }
}
