#pragma once

#include "models/model.h"

namespace fluxgrad {

constexpr int kModelFormatVersion = 1;

// One model for each material. docs/model-file.md gives the format.
void write_model_file(const std::filesystem::path& path, const std::vector<Model>& models);

// Refuses a file that is damaged, or whose models do not give their check rows' losses in this build.
std::vector<Model> read_model_file(const std::filesystem::path& path);

// For a file that is part of this build, whose check rows the tests verify.
std::vector<Model> parse_model_file(const std::string& name, std::string_view bytes);

// Gives each companion to the model of its material.
void attach_companions(std::vector<Model>& models, std::vector<Model> biases, std::vector<Model> loops);

// Null if there is none. Letter case matters only between names that differ in nothing else.
const Model* find_material(const std::vector<Model>& models, const std::string& material);

// For a message: each in quotes, with commas between.
std::string list_materials(const std::vector<Model>& models);

// The only model, whatever the name, or else the one for the material.
const Model& model_for(const std::vector<Model>& models, const std::string& material);

}  // namespace fluxgrad
