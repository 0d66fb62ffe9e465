#include "formats/recognize.hpp"

#include <algorithm>
#include <kermes/error.hpp>

namespace kermes::detail {
namespace {

constexpr char const* from_xgboost = "joblib.load(FILE).save_model('model.json')";
constexpr char const* from_lightgbm = "m = joblib.load(FILE); getattr(m, 'booster_', m).save_model('model.txt')";

std::string through_python(char const* fitted) {
  return text("; convert it with Kermes's Python package: kermes.from_model(", fitted, ").save('model.h5')");
}

struct Head {
  std::string_view bytes;

  bool starts(std::string_view start) const { return bytes.substr(0, start.size()) == start; }
  bool has(std::string_view part) const { return bytes.find(part) != bytes.npos; }
  bool has_at(std::size_t at, std::string_view any_of) const {
    return at < bytes.size() && any_of.find(bytes[at]) != any_of.npos;
  }
};

[[noreturn]] void refuse_pickle(Head head) {
  constexpr char const* is = "it is a Python pickle or joblib file";
  if (head.has("sklearn.pipeline"))
    fail(is, " of a scikit-learn Pipeline. Kermes cannot run its steps. If the last is a model of trees",
         through_python("joblib.load(FILE)[-1]"), ", and give that the transformed rows");
  if (head.has("xgboost.")) fail(is, " of an XGBoost model; convert it in Python: ", from_xgboost);
  if (head.has("lightgbm.")) fail(is, " of a LightGBM model; convert it in Python: ", from_lightgbm);
  char const* const of = head.has("catboost.")  ? " of a CatBoost model"
                         : head.has("sklearn.") ? " of a scikit-learn model"
                                                : "";
  fail(is, of, through_python("joblib.load(FILE)"));
}

void refuse_other_json(Head head) {
  if (head.has("\"learner\"")) return;
  if (head.has("\"features_info\"") || head.has("\"oblivious_trees\""))
    fail("it is a CatBoost model in JSON", through_python("catboost.CatBoost().load_model(FILE, 'json')"));
  if (head.has("\"tree_info\"") && head.has("\"max_feature_idx\""))
    fail("it is JSON from LightGBM's dump_model, which LightGBM cannot load either; write the model with ",
         "booster.save_model('model.txt')");
}

[[noreturn]] void refuse(Head head) {
  if ((head.starts("\x80") && head.has_at(1, "\2\3\4\5") &&
       head.has_at(2,
                   "\x95"
                   "c}](")) ||
      head.starts("ccopy_reg"))
    refuse_pickle(head);
  if (head.starts("CBM1"))
    fail("it is a CatBoost model (.cbm)", through_python("catboost.CatBoost().load_model(FILE)"));
  if (head.starts("\x08") && head.has_at(2, "\x12\x3a"))
    fail("it is an ONNX model, which Kermes cannot read. If Python has the original", through_python("fitted"));
  if (head.starts("<") && head.has("<PMML"))
    fail("it is a PMML model, which Kermes cannot read. If Python has the original", through_python("fitted"));
  if (head.starts("\x1f\x8b") || head.starts("BZh") ||
      head.starts("\xfd"
                  "7zXZ") ||
      head.starts("\x28\xb5\x2f\xfd") || head.starts("\x04\x22\x4d\x18") ||
      (head.starts("x") && head.has_at(1, "\x01\x5e\x9c\xda")))
    fail("it is compressed. Unpack a compressed model file first. If it is a joblib file",
         through_python("joblib.load(FILE)"));
  if (head.starts("PK\3\4"))
    fail("it is a zip archive. Unpack it if it holds a model file. If it is from skops",
         through_python("skops.io.load(FILE)"));
  if (head.starts("booster[0]") || (head.starts("[") && head.has("\"nodeid\"")))
    fail("it is from XGBoost's dump_model, which lacks the intercept and the objective; write the model with ",
         "booster.save_model('model.json')");
  if (head.starts("binf") || (head.has({"\0", 1}) && (head.has("gbtree") || head.has({"\0dart", 5}))))
    fail("it is in XGBoost's old binary format; convert it with XGBoost 3.0 or earlier: ",
         "xgboost.Booster(model_file=OLD).save_model('model.json')");
  if (head.starts("version https://git-lfs")) fail("it is a Git LFS pointer; fetch the model with git lfs pull");
  fail("it is not a Kermes HDF5, XGBoost JSON or UBJSON, or LightGBM text model; those libraries write theirs with ",
       "save_model");
}

}  // namespace

std::string_view content_of(std::string_view bytes) {
  if (Head{bytes}.starts("\xef\xbb\xbf")) bytes.remove_prefix(3);
  return bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
}

ModelFormat recognize(std::string_view bytes) {
  Head const head{content_of(bytes.substr(0, recognized_bytes))};
  if (head.bytes.empty()) fail("the file is empty");
  if (head.starts("\x89HDF")) return ModelFormat::hdf5;
  if (head.starts("tree\n") || head.starts("tree\r")) return ModelFormat::lightgbm;
  if (!head.starts("{")) refuse(head);
  refuse_other_json(head);
  return ModelFormat::xgboost;
}

}  // namespace kermes::detail
