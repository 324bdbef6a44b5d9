#!/usr/bin/env bash
# Unpacks the fonts, documents and libraries that pictures.py draws from into a folder, without installing
# them. Chromium must be installed apart. Usage: install.sh [FOLDER]
set -euo pipefail
material=${1:-$(dirname "$0")/../../target/material}
mkdir -p "$material/debs" "$material/debian"
cd "$material"

# Test pictures come from admin-lte, gentelella, startbootstrap-sb-admin-2, apache2-doc, debian-handbook,
# installation-guide, r-doc-pdf and maint-guide. Never add those.
fonts=(
  fonts-{noto-core,noto-cjk,liberation,dejavu-core,inter,roboto-unhinted,open-sans,lato,cantarell,firacode}
  fonts-{jetbrains-mono,hack,crosextra-carlito,crosextra-caladea,urw-base35,cmu,courier-prime,hosny-amiri}
  fonts-{noto-mono,tlwg-garuda-ttf,tlwg-norasi-ttf,lohit-deva,nanum}
)
sites=(python3.11-doc postgresql-doc-15 git-doc sqlite3-doc python-django-doc nodejs-doc libglib2.0-doc cmake-doc)
manuals=(
  debian-reference-{de,ja,zh-cn} debian-faq-{ru,ko} octave-doc gnuplot-doc asymptote-doc pari-doc bash-doc
  glpk-doc zsh-doc yorick-doc auctex texlive-latex-recommended-doc
)
catalogues=(libgtk-3-common libgtk2.0-common libglib2.0-data vlc-l10n gnome-control-center-data nautilus-data)
(cd debs && apt-get download -q "${fonts[@]}" "${sites[@]}" "${manuals[@]}" "${catalogues[@]}")
for deb in debs/*.deb; do dpkg -x "$deb" debian; done
find debian -name '*.pdf.gz' -type f -exec gunzip -f {} +

# These are only read as files, so their own dependencies are not needed.
kits=(
  startbootstrap-{modern-business,blog-home,shop-homepage,resume} bootswatch
  @tabler/core bootstrap-icons echarts @viz-js/viz
)
for kit in "${kits[@]}"; do
  mkdir -p "npm/$kit"
  tar -xzf "$(npm pack --silent "$kit")" -C "npm/$kit" --strip-components 1
done
rm -r debs ./*.tgz
