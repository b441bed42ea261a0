#include <cstring>
#include <nlohmann/json.hpp>

#include "models/model_file.h"
#include "models/parameter_count.h"
#include "support/program.h"
#include "train/data/zip_archive.h"

namespace fluxgrad {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Explain : public ProgramTest {
 protected:
  json listing(const std::string& arguments) { return json::parse(output_of("explain --json " + arguments)); }

  static json layer_of(const json& listing, const std::string& name) {
    for (const json& layer : listing.at("layers")) {
      if (layer.at("name") == name) return layer;
    }
    throw std::runtime_error("no layer is named " + name);
  }

  // The float32 arrays of an archive, flat.
  std::map<std::string, std::vector<float>> arrays(std::string_view name) const {
    const FileSet archive = open_zip_archive(folder / name);
    std::map<std::string, std::vector<float>> all;
    for (size_t i = 0; i < archive.names.size(); ++i) {
      const std::string bytes = read_up_to(archive.open(i), 1 << 24), data = bytes.substr(bytes.find('\n', 10) + 1);
      std::vector<float>& values = all[std::filesystem::path(archive.names[i]).stem()];
      values.resize(data.size() / sizeof(float));
      std::memcpy(values.data(), data.data(), data.size());
    }
    return all;
  }

  void save(const Model& model) const { write_model_file(folder / "m.safetensors", {model}); }
};

std::vector<std::string> network_names() {
  std::vector<std::string> names{kBiasNet, kLoopNet};
  for (const Architecture& architecture : architectures()) {
    if (!architecture.law) names.push_back(architecture.name);
  }
  return names;
}

TEST_F(Explain, EveryNetworkHasNamedLayersThatHoldAllItsParameters) {
  for (const std::string& name : network_names()) {
    SCOPED_TRACE(name);
    const json all = listing("--ops --points 32 --values v.npz --graph g.dot" + small(name));
    int64_t parameters = 0, flops = 0, flops_of_ops = 0;
    for (const json& layer : all.at("layers")) {
      EXPECT_NE(layer.at("name"), "");
      parameters += layer.at("parameters").get<int64_t>();
      flops += layer.at("forward").at("flops").get<int64_t>() + layer.at("backward").at("flops").get<int64_t>();
      for (const json& op : layer.at("ops")) flops_of_ops += op.at("flops").get<int64_t>();
    }
    const json& total = all.at("total");
    EXPECT_EQ(parameters, count_parameters(untrained_model(name)));
    EXPECT_EQ(total.at("parameters"), parameters);
    EXPECT_EQ(total.at("forward").at("flops").get<int64_t>() + total.at("backward").at("flops").get<int64_t>(), flops);
    EXPECT_EQ(flops_of_ops, flops);
    for (const auto& [layer, values] : arrays("v.npz")) {
      EXPECT_TRUE(std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) << layer;
    }
  }
}

TEST_F(Explain, CountsALayerAsOneWouldOnPaper) {
  const json all = listing("--arch ema-mamba --set width=16 --set steps=10");
  const json layer = layer_of(all, "blocks.1.in_proj");
  EXPECT_EQ(layer.at("inputs"), json::parse("[[1, 10, 16]]"));
  EXPECT_EQ(layer.at("outputs"), json::parse("[[1, 10, 64]]"));
  EXPECT_EQ(layer.at("parameters"), 16 * 64);
  EXPECT_EQ(layer.at("forward").at("flops"), 2 * 10 * 16 * 64);
  EXPECT_EQ(layer.at("backward").at("flops"), 4 * 10 * 16 * 64);
  // The first block projects its norm's bias, which is still the norm's.
  EXPECT_EQ(layer_of(all, "blocks.0.norm").at("parameters"), 2 * 16);
  EXPECT_FALSE(layer.at("only_in_training"));
  EXPECT_TRUE(layer_of(all, "local_head.0").at("only_in_training"));
}

TEST_F(Explain, PrintsTheLayersInOrderAndTheirKernelsOnRequest) {
  const std::string text = output_of("explain --arch mlp --set width=10 --set layers=2 --points 50");
  EXPECT_THAT(text, testing::ContainsRegex("\ninputs .*\nfrom_waveforms +1x100 +1x10 +1,000 +2,000 +2,000\n"
                                           "from_conditions .*\nrest.0 .*\nrest.2 .*\noutput .*\ntotal to predict "
                                           ".*\nobjective .*\ntotal +1,161 "));
  EXPECT_THAT(text, Not(HasSubstr("linear#")));
  EXPECT_THAT(output_of("explain --arch mlp --ops"), HasSubstr("> linear#"));
}

TEST_F(Explain, EachValueFollowsFromTheOneBefore) {
  const Model model = untrained_model("mlp");
  save(model);
  output_of("explain --model m.safetensors --values v.npz");
  const auto values = arrays("v.npz");
  const std::vector<float>&x = values.at("from_conditions"), &y = values.at("rest.0");
  ASSERT_EQ(y.size(), 6);
  for (size_t i = 0; i < y.size(); ++i) {
    double sum = model.tensors.at("rest.0.bias").values[i];
    for (size_t j = 0; j < x.size(); ++j) sum += model.tensors.at("rest.0.weight").values[i * x.size() + j] * x[j];
    EXPECT_NEAR(y[i], sum / (1 + std::exp(-sum)), 1e-6);
  }
  EXPECT_THAT(values.at("freq_hz"), ElementsAre(200e3));
  EXPECT_THAT(values.at("temp_c"), ElementsAre(70));
}

TEST_F(Explain, TheLastValueIsWhatPredictGives) {
  const auto expect_loss = [&](const std::string& arguments, double loss_w_m3) {
    output_of("explain --values v.npz " + arguments);
    const auto values = arrays("v.npz");
    EXPECT_NEAR(std::exp(values.at("log_loss").at(0)) / loss_w_m3, 1, 1e-5) << arguments;
    EXPECT_NEAR(values.at("loss_w_m3").at(0) / loss_w_m3, 1, 1e-6) << arguments;
  };
  const std::string shape = " --material N27 --shape trapezoid --duty 0.3 --b-peak 80mT --freq 120kHz --temp 50";
  expect_loss("--model builtin" + shape, std::stod(table("predict" + shape).at(0).at("loss_w_m3")));

  output_of("synth --out rows.npz --rows 5 --points 100");
  for (const char* name : {"ema-mamba", "sepi-tfpnet"}) {
    save(untrained_model(name));
    const auto rows = table("predict rows.npz --model m.safetensors");
    expect_loss("rows.npz --model m.safetensors", std::stod(rows.at(0).at("loss_w_m3")));
    expect_loss("rows.npz --model m.safetensors --row 5", std::stod(rows.at(4).at("loss_w_m3")));
  }

  output_of("explain --model builtin --values v.npz --h-dc 30" + shape);
  const double biased = std::stod(table("predict --h-dc 30" + shape).at(0).at("loss_w_m3"));
  EXPECT_NEAR(arrays("v.npz").at("loss_w_m3").at(0) / biased, 1, 1e-6);
}

TEST_F(Explain, TheGraphHasEveryKernelAndKeepsTextAsText) {
  Model model = untrained_model("gru");
  model.material = R"(a"]; b -> c [label="\N&amp;)";
  save(model);
  const json all = listing("--model m.safetensors --ops --graph g.dot");
  const std::string dot = file("g.dot");
  EXPECT_THAT(dot, HasSubstr(R"(label="gru for a\"]; b -&#62; c [label=\"\\N&#38;amp; at 32 points";)"));
  for (const json& layer : all.at("layers")) {
    if (layer.at("only_in_training")) continue;
    for (const json& op : layer.at("ops")) {
      const std::string frame = (op.at("backward") ? "backward_" : "forward_") + layer.at("name").get<std::string>();
      const size_t start = dot.find("cluster_" + frame + '"');
      ASSERT_NE(start, std::string::npos) << frame;
      EXPECT_THAT(dot.substr(start, dot.find('}', start) - start), HasSubstr('"' + op.at("name").get<std::string>()));
    }
  }
  EXPECT_THAT(dot, HasSubstr("gradient of layers.0.weight_hh_l0"));
  EXPECT_THAT(dot, HasSubstr("b_t -> n"));
  EXPECT_THAT(dot, HasSubstr("-> log_loss [dir=back]"));
}

TEST_F(Explain, RefusesWithTheCause) {
  output_of("synth --out rows.npz --rows 5 --points 32");
  save(untrained_model("mlp"));
  const std::string rows = file("rows.npz"), model = file("m.safetensors");
  expect_refusal("explain", 2, "--arch or --model");
  expect_refusal("explain --arch igse", 2, "igse is a loss law");
  expect_refusal("explain --arch mlp --set depth=2", 2, "depth");
  expect_refusal("explain --arch pinn --use-h", 2, "cannot take H");
  expect_refusal("explain --arch mlp --material N87", 2, "--material needs --model");
  expect_refusal("explain rows.npz --arch mlp", 2, "only for --values");
  expect_refusal("explain rows.npz --arch mlp --values v.npz --row 6", 2, "has only 5");
  expect_refusal("explain --model builtin --values v.npz", 2, "--material");
  expect_refusal("explain --arch mlp --use-h --values v.npz", 1, "takes H as an input");
  expect_refusal("explain --arch mlp --values v.npz --shape sine --b-peak 0 --freq 1e5 --temp 25", 1, "constant");
  expect_refusal("explain --model builtin --material N87 --values v.npz --freq 100", 1, "refused");
  expect_refusal("explain rows.npz --arch mlp --values rows.npz", 2, "would overwrite");
  expect_refusal("explain --model m.safetensors --graph m.safetensors", 2, "would overwrite");
  expect_refusal("explain --arch mlp --graph v.npz --values v.npz", 2, "would overwrite");
  expect_refusal("explain --arch mlp --values v.npz --graph missing/g.dot", 1, "missing/g.dot");
  EXPECT_FALSE(exists("v.npz"));
  EXPECT_EQ(file("rows.npz"), rows);
  EXPECT_EQ(file("m.safetensors"), model);
}

}  // namespace
}  // namespace fluxgrad
