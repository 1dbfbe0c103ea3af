format: jb-book
root: book/index
parts:
  - caption: Start
    chapters:
      - file: chapters/tour
  - caption: Text
    chapters:
      - file: chapters/subwords
      - file: chapters/toy-grammar
      - file: chapters/corpora
      - file: chapters/batches
  - caption: Model
    chapters:
      - file: chapters/why-attention
      - file: chapters/attention
      - file: chapters/many-heads
      - file: chapters/embeddings
      - file: chapters/layers
      - file: chapters/configuration
      - file: chapters/transformer
  - caption: Learning
    chapters:
      - file: chapters/loss
      - file: chapters/optimisers
      - file: chapters/search
      - file: chapters/devices
      - file: chapters/evaluation
  - caption: A real run
    chapters:
      - file: chapters/consistency
      - file: chapters/recipes
      - file: chapters/many-devices
      - file: chapters/step
      - file: chapters/training
      - file: chapters/planted-bugs
      - file: chapters/multi30k
      - file: chapters/ladder
      - file: chapters/explain
      - file: chapters/fast
  - caption: Your own text
    chapters:
      - file: chapters/your-text
  - caption: Evidence
    chapters:
      - file: chapters/recurrent
      - file: chapters/convs2s
      - file: chapters/bytenet
      - file: chapters/layer-costs
      - file: chapters/comparison
      - file: chapters/coverage
      - file: chapters/crossing
      - file: chapters/feed-forward
      - file: chapters/head-count
      - file: chapters/scale
      - file: chapters/longer-sentences
      - file: chapters/warm-up
      - file: chapters/table-3
      - file: chapters/own-architecture
  - caption: Afterwards
    chapters:
      - file: chapters/family
      - file: chapters/published
      - file: chapters/generation
      - file: chapters/gpt2
      - file: chapters/pretraining
      - file: chapters/bert
      - file: chapters/t5
      - file: chapters/bart
      - file: chapters/vit
      - file: chapters/whisper
      - file: chapters/long-sequences
      - file: chapters/rotary-and-groups
      - file: book/onwards
  - caption: Appendix
    chapters:
      - file: chapters/export
      - file: chapters/paper-and-code
      - file: chapters/torchtext
      - file: book/notation
      - file: book/glossary
      - file: book/references
  - caption: Manual
    chapters:
      - file: book/manual/command-line
      - file: book/manual/own-text
      - file: book/manual/python
      - file: book/manual/own-model
      - file: book/manual/descendants
      - file: book/manual/recipes
      - file: book/manual/model-folder
      - file: book/manual/bundled-model
      - file: book/manual/devices
      - file: book/manual/repository
      - file: book/manual/publishing
